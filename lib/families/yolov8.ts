// Ultralytics' raw head, in YOLOv8, YOLO11 and their kin: [batch, 4 + classes, proposals].
import type { Head } from '../tasks/head';
import { type Evidence, type Family, ifTrusted, type Match, matchBy } from './family';
import { hasOp, producer } from './structure';
import { boxFormatOf, countClasses, startsWithDetections, ULTRALYTICS_INPUT } from './ultralytics';
import {
  confirmsClasses,
  findRawOutput,
  splitsAnchors,
  stridesFilledBy,
  YOLO_DEFAULTS,
} from './yolo';

function match(evidence: Evidence): Match | undefined {
  const { scope, namedClasses, trusted } = evidence;
  const raw = findRawOutput(scope);
  if (!raw || raw.postprocessing.some(splitsAnchors)) return undefined;
  const { output, postprocessing } = raw;
  const transpose = producer(scope, output.name, 'Transpose');
  const concat = producer(scope, transpose?.inputs[0] ?? output.name, 'Concat');
  const join = startsWithDetections(scope, concat) ? concat : undefined;

  const [, first, second] = output.dims ?? [];
  const turned = join ? !!transpose : trusted && (first ?? 0) > (second ?? Infinity);
  const [values, proposals] = turned ? [second, first] : [first, second];
  const classes = values === undefined ? countClasses(scope, concat) : values - 4;
  if (classes !== undefined && classes < 1) return undefined;

  const head: Head = {
    kind: 'dense',
    build: () => output.name,
    layout: turned ? 'rows' : 'columns',
    boxFormat: join && boxFormatOf(scope, join),
    classes,
  };
  // The shape alone decides only when the graph shows nothing of how the head is put together.
  if (hasOp(postprocessing, 'Concat') && hasOp(postprocessing, 'Sigmoid')) {
    if (join && classes === (namedClasses ?? classes))
      return matchBy(
        'structure',
        head,
        'Its output joins boxes that are scaled by their strides with sigmoid scores.',
      );
  } else if (stridesFilledBy(evidence, proposals) && confirmsClasses(evidence, classes)) {
    return matchBy(
      'shape',
      head,
      'Its output has one proposal for each grid cell, with 4 values and the classes.',
    );
  }
  return ifTrusted(evidence, head);
}

export const yolov8: Family = {
  name: 'yolov8',
  input: ULTRALYTICS_INPUT,
  defaults: { ...YOLO_DEFAULTS, iouThreshold: 0.7 },
  match,
};
