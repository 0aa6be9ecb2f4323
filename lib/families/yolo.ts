// What the YOLO families share.
import type { Value } from '../graph/ir';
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

/** The one [batch, a, b] output. Old YOLOv5 exports add each level's 5-axis logits beside it. */
export function matrixOutput({ scope }: Evidence): Value | undefined {
  const outputs = scope.graph.outputs.filter(({ dims }) => dims?.length !== 5);
  return outputs.length === 1 && (outputs[0]?.dims?.length ?? 3) === 3 ? outputs[0] : undefined;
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
