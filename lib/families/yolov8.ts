// Ultralytics' raw head, in YOLOv8, YOLO11 and their kin: [batch, 4 + classes, proposals].
import { attribute, isStandard, type Node } from '../graph/ir';
import type { Scope } from '../graph/scope';
import { convChannels, isConvOrShape } from '../graph/yolort/heads';
import type { Evidence, Family, Head } from './family';
import {
  confirmsClasses,
  fillsGrids,
  findRawOutput,
  producer,
  splitsAnchors,
  YOLO_DEFAULTS,
  YOLO_INPUT,
} from './yolo';

/** Centres and sizes come from Concat(Div, Sub), and corners from Concat(Sub, Add). */
function givesCorners(scope: Scope, scaling: Node): boolean {
  const parts = producer(scope, scaling.inputs[0], 'Concat')?.inputs;
  return !!producer(scope, parts?.[0], 'Sub') && !!producer(scope, parts?.[1], 'Add');
}

/** Whether a Concat is boxes * strides beside Sigmoid(logits), with no keypoints or angles. */
function joinsBoxesAndScores(scope: Scope, concat: Node): boolean {
  const { inputs } = concat;
  const scaling = attribute(concat, 'axis', 'int') === 1 && producer(scope, inputs[0], 'Mul');
  if (inputs.length !== 2 || !scaling || givesCorners(scope, scaling)) return false;
  return !!producer(scope, inputs[1], 'Sigmoid');
}

/** For a dynamic export, whose output shape is all names. */
function countClasses(scope: Scope, join: Node | undefined): number | undefined {
  const behindScores = [...scope.upstream([join?.inputs[1]], isConvOrShape)];
  const channels = behindScores
    .filter((node) => isStandard(node, 'Conv'))
    .map(({ outputs }) => convChannels(scope, outputs[0]));
  // Where the box branch is concatenated in and split off again, the class branch comes second.
  return channels.at(-1);
}

function findHead(evidence: Evidence): Head | undefined {
  const { scope, namedClasses, trusted } = evidence;
  const raw = findRawOutput(scope);
  if (!raw || raw.tail.some(splitsAnchors)) return undefined;
  const { output, tail } = raw;
  const transpose = producer(scope, output.name, 'Transpose');
  const join = producer(scope, transpose?.inputs[0] ?? output.name, 'Concat');
  const isKnownJoin = !!join && joinsBoxesAndScores(scope, join);

  const [, first, second] = output.dims ?? [];
  const turned = isKnownJoin ? !!transpose : trusted && (first ?? 0) > (second ?? Infinity);
  const [values, proposals] = turned ? [second, first] : [first, second];
  const classes = values === undefined ? countClasses(scope, join) : values - 4;
  if (classes !== undefined && classes < 1) return undefined;

  // The shape alone decides only when the graph shows nothing of how the head is put together.
  const fits = ['Concat', 'Sigmoid'].every((op) => tail.some((node) => isStandard(node, op)))
    ? isKnownJoin && classes === (namedClasses ?? classes)
    : fillsGrids(evidence, proposals) && confirmsClasses(evidence, classes);
  if (!fits && !trusted) return undefined;
  const layout = turned ? 'rows' : 'columns';
  return { kind: 'raw', output: output.name, layout, objectness: false, classes };
}

export const yolov8: Family = {
  name: 'yolov8',
  input: { ...YOLO_INPUT, undoPadding: 'rounded' },
  defaults: { ...YOLO_DEFAULTS, iouThreshold: 0.7 },
  findHead,
};
