// YOLOv5's export: [batch, proposals, 5 + classes], with three anchors to a grid cell.
import type { Head } from '../tasks/head';
import { type Evidence, type Family, ifTrusted, type Match, matchBy } from './family';
import { hasOp, producer } from './structure';
import {
  countAnchorClasses,
  findRawOutput,
  splitsAnchors,
  stridesFilledBy,
  YOLO_DEFAULTS,
  YOLO_INPUT,
} from './yolo';

function match(evidence: Evidence): Match | undefined {
  const { scope, namedClasses } = evidence;
  const raw = findRawOutput(scope);
  if (!raw) return undefined;
  const { output, postprocessing } = raw;
  const [, proposals, values] = output.dims ?? [];
  const classes = values === undefined ? countAnchorClasses(scope, output.name) : values - 5;
  if (classes !== undefined && classes < 1) return undefined;
  const head: Head = {
    kind: 'dense',
    build: () => output.name,
    layout: 'rows',
    objectness: true,
    classes,
  };
  if (classes !== (namedClasses ?? classes)) return ifTrusted(evidence, head);

  // Anything after the levels are joined, or no decoding at all, means other boxes than we expect.
  const levels = producer(scope, output.name, 'Concat')?.inputs ?? [output.name];
  const isDecoded =
    levels.every((level) => producer(scope, level, 'Reshape')) &&
    hasOp(postprocessing, 'Sigmoid') &&
    hasOp(postprocessing, 'Mul');
  if (postprocessing.some(splitsAnchors)) {
    if (isDecoded)
      return matchBy(
        'structure',
        head,
        'Each level is split by anchor and decoded, as YOLOv5 does.',
      );
  } else if (stridesFilledBy(evidence, proposals, 3)) {
    return matchBy('shape', head, 'Its output has three proposals for each grid cell.');
  }
  return ifTrusted(evidence, head);
}

export const yolov5: Family = {
  name: 'yolov5',
  input: YOLO_INPUT,
  defaults: YOLO_DEFAULTS,
  match,
};
