// What the YOLO families share.
import { attribute, isStandard, type Node, type Value } from '../graph/ir';
import type { Scope } from '../graph/scope';
import { isConvOrShape } from '../graph/yolort/heads';
import { COCO_LABELS } from './coco';
import type { Evidence, InputRecipe, Selection } from './family';

export const YOLO_INPUT: InputRecipe = {
  order: 'rgb',
  mean: [0, 0, 0],
  std: [255, 255, 255],
  padding: 114,
  defaultSize: { width: 640, height: 640 },
  undoPadding: 'unrounded',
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
export function findRawOutput(scope: Scope): { output: Value; tail: Node[] } | undefined {
  const [output, ...more] = scope.graph.outputs.filter(({ dims }) => dims?.length !== 5);
  if (!output || more.length > 0 || (output.dims?.length ?? 3) !== 3) return undefined;
  const tail = [...scope.upstream([output.name], isConvOrShape)];
  const selects = tail.some(({ op }) => ['NonMaxSuppression', 'TopK', 'NonZero'].includes(op));
  return selects ? undefined : { output, tail };
}

/** The node of this type that computes a value, looking through Casts and quantisation. */
export function producer(scope: Scope, name: string | undefined, op: string): Node | undefined {
  let node = scope.producer(scope.beforeCasts(name));
  while (isStandard(node, 'QuantizeLinear', 'DequantizeLinear')) {
    node = scope.producer(scope.beforeCasts(node?.inputs[0]));
  }
  return isStandard(node, op) ? node : undefined;
}

/** The Transpose that puts each anchor's values last, which only an anchor-based head has. */
export function splitsAnchors(node: Node): boolean {
  return isStandard(node, 'Transpose') && attribute(node, 'perm', 'ints')?.join() === '0,1,3,4,2';
}

/** Whether `count` is one proposal per anchor and grid cell of the input. */
export function fillsGrids(
  { inputSize }: Evidence,
  count: number | undefined,
  anchors = 1,
): boolean {
  if (!inputSize) return false;
  const cells = (stride: number): number =>
    Math.ceil(inputSize.width / stride) * Math.ceil(inputSize.height / stride);
  return STRIDE_SETS.some(
    (strides) => strides.reduce((sum, stride) => sum + anchors * cells(stride), 0) === count,
  );
}

/** Masks, keypoints and angles look like more classes, so a count needs a second witness. */
export function confirmsClasses({ namedClasses }: Evidence, classes: number | undefined): boolean {
  return classes === (namedClasses ?? COCO_LABELS.length);
}
