// Whether decoded boxes are in pixels or run from 0 to 1, by the size of what goes into them.
import { attribute, isStandard, type Node, type StoredTensor } from '../../onnx/ir';
import type { Scope } from '../../onnx/scope';
import { numbersOf } from '../../onnx/stored-tensor';
import { endsPostprocessing } from './convs';
import { inOrder, MOVES, valueInputs } from './value-sources';

const IMAGE_SIDE = 640;
const GRID_SIDE = 32;
/** The largest anchors are a few times a small input's side. */
const MOST_IF_NORMALISED = 8;
const LEAST_IF_PIXELS = 24;

const BOUNDED = ['Sigmoid', 'Softmax', 'Tanh', 'Exp'];
// prettier-ignore
const AS_LARGEST = [
  ...MOVES, 'Add', 'Sub', 'Sum', 'Concat', 'Max', 'Where', 'Range', 'ScatterND', 'Neg', 'Abs',
  'Relu', 'Floor', 'Ceil', 'Round', 'ReduceSum',
];

function largestOf(constant: StoredTensor | undefined): number {
  const values = constant && numbersOf(constant);
  return values ? Array.from(values).reduce((most, x) => Math.max(most, Math.abs(x)), 0) : NaN;
}

/** NaN for an operator whose effect is not known. */
function magnitudeOf(scope: Scope, node: Node, of: (name: string | undefined) => number): number {
  const [first, second, third] = node.inputs;
  if (isStandard(node, 'Shape'))
    return scope.producer(scope.beforeCasts(first)) ? GRID_SIDE : IMAGE_SIDE;
  if (endsPostprocessing(node) || isStandard(node, ...BOUNDED)) return 1;
  if (isStandard(node, 'ConstantOfShape'))
    return largestOf(attribute(node, 'value', 'tensor')) || 0;
  const dequantises = isStandard(node, 'DequantizeLinear') && scope.constant(first);
  if (dequantises || isStandard(node, 'Mul', 'MatMul')) return of(first) * of(second);
  if (isStandard(node, 'Div')) return of(first) / of(second);
  if (isStandard(node, 'Reciprocal')) return 1 / of(first);
  if (isStandard(node, 'Pow')) return of(first) ** of(second);
  if (isStandard(node, 'Clip')) return Math.min(of(first), third ? of(third) : Infinity);
  const operands = valueInputs(node).map(of);
  if (isStandard(node, 'Min')) return operands.reduce((a, b) => Math.min(a, b), Infinity);
  return isStandard(node, ...AS_LARGEST) ? operands.reduce((a, b) => Math.max(a, b), 0) : NaN;
}

/** Roughly how large the coordinates get. It is NaN where nothing places the boxes on a grid. */
export function boxMagnitude(scope: Scope, boxes: string): number {
  const known = new Map<string | undefined, number>();
  const of = (name: string | undefined): number =>
    scope.constant(name) ? largestOf(scope.constant(name)) : (known.get(name) ?? NaN);
  const decoding = inOrder(scope, scope.upstream([boxes], endsPostprocessing));
  for (const node of decoding) {
    const magnitude = magnitudeOf(scope, node, of);
    for (const name of node.outputs) known.set(name, magnitude);
  }
  const isGrid = (name: string): boolean =>
    !!scope.constant(name)?.dims.some((length) => length > 4) ||
    isStandard(scope.producer(name), 'Range');
  const operands = decoding.filter((node) => !endsPostprocessing(node)).flatMap(valueInputs);
  return [boxes, ...operands].some(isGrid) ? of(boxes) : NaN;
}

export function areNormalised(magnitude: number): boolean | undefined {
  if (magnitude >= LEAST_IF_PIXELS) return false;
  return magnitude <= MOST_IF_NORMALISED ? true : undefined;
}
