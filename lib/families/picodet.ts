// PaddleDetection's PicoDet with NMS. Detect reads what the graph's NMS reads, with its constants.
import { isNms } from '../graph/analysis/regions';
import { attribute, isFloat, isStandard, type Node } from '../onnx/ir';
import type { Scope } from '../onnx/scope';
import type { Head } from '../tasks/head';
import { type Evidence, type Family, ifTrusted, type Match, matchBy } from './family';
import { IMAGENET } from './imagenet';
import { hasOp, postprocessingOf, producer } from './structure';
import { YOLO_INPUT } from './yolo';

/** Paddle keeps the best ReduceMin(Concat(count, limit)). */
function findLimit(scope: Scope, postprocessing: Node[]): number | undefined {
  const smaller = postprocessing.find((node) => isStandard(node, 'ReduceMin'));
  const pair = postprocessingOf(scope, smaller?.inputs[0]).find((node) =>
    isStandard(node, 'Concat'),
  );
  return scope.scalar(pair?.inputs[1]);
}

/** Each level's scores are reshaped to [batch, classes, cells]. */
function countClasses(scope: Scope, scores: string): number | undefined {
  const reshape = producer(scope, producer(scope, scores, 'Concat')?.inputs[0], 'Reshape');
  const [, classes = 0] = scope.numbers(reshape?.inputs[1]) ?? [];
  return classes > 0 ? classes : undefined;
}

function match(evidence: Evidence): Match | undefined {
  const { scope } = evidence;
  const { outputs } = scope.graph;
  const rows = outputs.find(({ name }) => isFloat(scope.type(name)));
  if (
    !rows ||
    (rows.dims && (rows.dims.length !== 2 || (rows.dims[1] ?? 6) !== 6)) ||
    outputs.length > 2
  )
    return undefined;
  const postprocessing = postprocessingOf(scope, rows.name);
  const [nms, ...more] = postprocessing.filter(isNms);
  if (!nms || more.length > 0 || attribute(nms, 'center_point_box', 'int')) return undefined;
  const [boxes = '', scores = ''] = nms.inputs;
  if (!producer(scope, boxes, 'Div') && !producer(scope, boxes, 'Mul')) return undefined;
  // Paddle's other detectors end alike and take other pixels. Only PicoDet takes a score's root.
  const isPicodet = hasOp(postprocessingOf(scope, scores), 'Sqrt');
  const head: Head = {
    kind: 'dense',
    build: (nodes) => nodes.concat([nodes.transpose(boxes), scores], 1),
    layout: 'columns',
    boxFormat: 'corners',
    classes: countClasses(scope, scores),
    defaults: {
      scoreThreshold: scope.scalar(nms.inputs[4]),
      iouThreshold: scope.scalar(nms.inputs[3]),
      maxDetections: findLimit(scope, postprocessing),
    },
  };
  if (!isPicodet) return ifTrusted(evidence, head);
  return matchBy(
    'structure',
    head,
    "It ends in PaddleDetection's NMS, and takes the root of its scores.",
  );
}

export const picodet: Family = {
  name: 'picodet',
  input: { ...YOLO_INPUT, ...IMAGENET, fit: 'stretch', size: { width: 320, height: 320 } },
  takesOnes: true,
  defaults: {
    scoreThreshold: 0.025,
    iouThreshold: 0.6,
    maxDetections: 100,
    classAgnostic: false,
    multiLabel: true,
  },
  match,
};
