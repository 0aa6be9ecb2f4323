// YOLOv5's export: [batch, proposals, 5 + classes], with three anchors to a grid cell.
import type { Head } from '../tasks/head';
import type { Evidence, Family } from './family';
import { hasOp, producer } from './structure';
import {
  countAnchorClasses,
  findRawOutput,
  splitsAnchors,
  stridesFilledBy,
  YOLO_DEFAULTS,
  YOLO_INPUT,
} from './yolo';

function findHead(evidence: Evidence): Head | undefined {
  const { scope, namedClasses, trusted } = evidence;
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
  if (trusted) return head;

  // Anything after the levels are joined, or no decoding at all, means other boxes than we expect.
  const levels = producer(scope, output.name, 'Concat')?.inputs ?? [output.name];
  const isDecoded =
    levels.every((level) => producer(scope, level, 'Reshape')) &&
    hasOp(postprocessing, 'Sigmoid') &&
    hasOp(postprocessing, 'Mul');
  const fits = postprocessing.some(splitsAnchors)
    ? isDecoded
    : stridesFilledBy(evidence, proposals, 3);
  return fits && classes === (namedClasses ?? classes) ? head : undefined;
}

export const yolov5: Family = {
  name: 'yolov5',
  input: YOLO_INPUT,
  defaults: YOLO_DEFAULTS,
  findHead,
};
