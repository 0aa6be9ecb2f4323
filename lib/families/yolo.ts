// What the YOLO families share.
import type { Preprocessing } from '../geometry/preprocessing';
import { isConv } from '../graph/analysis/convs';
import { attribute, DataType, elementCount, isStandard, type Node, type Value } from '../onnx/ir';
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

export interface RawOutput {
  output: Value;
  /** The nodes since the last Convs. */
  postprocessing: Node[];
}

/** Some exports give each level's logits beside the output that is decoded from them. */
function withoutLevels(scope: Scope): Value[] {
  const outputs = scope.graph.outputs.filter(({ dims }) => dims?.length !== 5);
  const others = outputs.filter(({ dims }) => dims?.length !== 4);
  if (others.length === outputs.length) return outputs;
  const decoding = postprocessingOf(scope, ...others.map(({ name }) => name));
  const sources = new Set(decoding.flatMap((node) => node.outputs));
  return outputs.filter((output) => others.includes(output) || !sources.has(output.name));
}

/** The outputs, if all are [batch, a, b] and none selects boxes. */
export function findRawOutputs(scope: Scope, most: number): RawOutput[] {
  const outputs = withoutLevels(scope);
  if (outputs.length > most || outputs.some(({ dims }) => (dims?.length ?? 3) !== 3)) return [];
  const found = outputs.map((output) => ({
    output,
    postprocessing: postprocessingOf(scope, output.name),
  }));
  const selects = ({ postprocessing }: RawOutput): boolean =>
    hasOp(postprocessing, 'NonMaxSuppression', 'TopK', 'NonZero');
  return found.some(selects) ? [] : found;
}

export const findRawOutput = (scope: Scope): RawOutput | undefined => findRawOutputs(scope, 1)[0];

/**
 * Whether postprocessing that cannot be evaluated has what any decoding needs: a grid and, after
 * layers, a sigmoid and a scaling. Quantised operators count, as they end in the same names.
 */
export function mayDecode(scope: Scope, postprocessing: readonly Node[]): boolean {
  const has = (pattern: RegExp): boolean => postprocessing.some(({ op }) => pattern.test(op));
  const isGrid = (name: string): boolean => {
    const constant = scope.constant(name);
    return !!constant && constant.type !== DataType.int64 && elementCount(constant.dims) >= 4;
  };
  const hasGrid =
    has(/^Range$/) || postprocessing.some((node) => !isConv(node) && node.inputs.some(isGrid));
  const isDecoded = has(/Sigmoid$/) && has(/^(QLinear)?Mul$/) && has(/Concat$|^ScatterND$/);
  return hasGrid && (isDecoded || !has(/Conv|Gemm|MatMul/));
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
