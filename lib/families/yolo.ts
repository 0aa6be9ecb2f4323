// What the YOLO families share.
import type { Preprocessing } from '../geometry/preprocessing';
import { attribute, isStandard, type Node, type Value } from '../onnx/ir';
import type { Scope } from '../onnx/scope';
import type { Selection } from '../tasks/selection';
import { COCO_LABELS } from './coco';
import type { Evidence } from './family';
import { cellCount, hasOp, postprocessingOf, valuesPerAnchor } from './structure';

export const YOLO_INPUT: Preprocessing = {
  fit: 'centre',
  order: 'rgb',
  mean: [0, 0, 0],
  std: [255, 255, 255],
  padding: 114,
  antialias: false,
  interpolation: 'linear',
  size: { width: 640, height: 640 },
  scaleBack: 'unrounded',
};

export const YOLO_DEFAULTS: Selection = {
  scoreThreshold: 0.25,
  iouThreshold: 0.45,
  maxDetections: 300,
  classAgnostic: false,
  multiLabel: false,
};

const STRIDE_SETS = [
  [8, 16, 32],
  [8, 16, 32, 64],
  [4, 8, 16, 32],
  [16, 32],
];

/**
 * The one [batch, a, b] output and the nodes since the last Convs, unless those already select
 * boxes. Old YOLOv5 exports add each level's 5-axis logits beside it.
 */
export function findRawOutput(scope: Scope): { output: Value; postprocessing: Node[] } | undefined {
  const [output, ...more] = scope.graph.outputs.filter(({ dims }) => dims?.length !== 5);
  if (!output || more.length > 0 || (output.dims?.length ?? 3) !== 3) return undefined;
  const postprocessing = postprocessingOf(scope, output.name);
  return hasOp(postprocessing, 'NonMaxSuppression', 'TopK', 'NonZero')
    ? undefined
    : { output, postprocessing };
}

/** The Transpose that puts each anchor's values last, which only an anchor-based head has. */
export function splitsAnchors(node: Node): boolean {
  return isStandard(node, 'Transpose') && attribute(node, 'perm', 'ints')?.join() === '0,1,3,4,2';
}

export function countAnchorClasses(scope: Scope, output: string): number | undefined {
  const values = valuesPerAnchor(scope, postprocessingOf(scope, output).find(splitsAnchors));
  return values && values > 5 ? values - 5 : undefined;
}

/** The strides for which `count` is one proposal per anchor and grid cell of the input. */
export function stridesFilledBy(
  { inputSize }: Evidence,
  count: number | undefined,
  anchors = 1,
): number[] | undefined {
  if (!inputSize) return undefined;
  const proposals = (strides: number[]): number =>
    strides.reduce((sum, stride) => sum + anchors * cellCount(inputSize, stride), 0);
  return STRIDE_SETS.find((strides) => proposals(strides) === count);
}

/** Masks, keypoints and angles look like more classes, so a count needs a second witness. */
export function confirmsClasses({ namedClasses }: Evidence, classes: number | undefined): boolean {
  return classes === (namedClasses ?? COCO_LABELS.length);
}
