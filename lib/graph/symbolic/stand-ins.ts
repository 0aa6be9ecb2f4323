// Further operators, for learning what a graph means. They ignore rounding, so they justify no rewrite.
import { attribute, elementCount, isStandard } from '../../onnx/ir';
import { REARRANGING } from '../analysis/coarse-rounding';
import { dequantised, type RealValues, realValues } from '../analysis/real-values';
import { before } from '../analysis/value-sources';
import { elementwise } from './arithmetic';
import type { StandIn } from './evaluator';
import { expect, fixed, type LazyTensor, reshaped, resolveAxis } from './lazy-tensor';

const MAX_TERMS = 64;

function asTensor(real: RealValues | undefined): LazyTensor {
  expect(real);
  return fixed(real.dims, real.values, false);
}

function sumOf(count: number, term: (index: number) => number): number {
  let sum = 0;
  for (let i = 0; i < count; i++) sum += term(i);
  return sum;
}

export const unchanged: StandIn = (_, read) => read(0);

const unary =
  (formula: (x: number) => number): StandIn =>
  (_, read) =>
    elementwise([read(0)], formula, false);

const dequantise: StandIn = (node, read, scope) => {
  const [levels, scale, zeroPoint] = node.inputs;
  // What these give is evaluated as real values, and never as levels.
  const source = scope.producer(before(scope, levels, REARRANGING));
  if (isStandard(source, 'QuantizeLinear', 'QLinearConv')) return read(0);
  if (scope.constant(levels)) return asTensor(realValues(scope, node.outputs[0]));
  const [step, zero] = [scale, zeroPoint].map((name) => realValues(scope, name)?.values);
  expect(step?.length === 1 && (zero || !zeroPoint));
  return elementwise([read(0)], (level) => (level - (zero?.[0] ?? 0)) * step[0]!, false);
};

/** Only 1 × 1, as in a normalisation or the mean of a distribution. */
const conv: StandIn = (node, read, scope) => {
  const [, levels, third, zeroPoint] = node.inputs;
  const isInteger = node.op === 'ConvInteger';
  const weights = isInteger ? asTensor(dequantised(scope, [levels, '', zeroPoint], 0)) : read(1);
  const [filters = 0, depth = 0, ...window] = weights.dims;
  expect(elementCount(window) === 1 && depth <= MAX_TERMS);
  const [input, bias] = [read(0), !isInteger && third ? read(2) : undefined];
  const [batch = 0, channels = 0, ...grid] = input.dims;
  const groups = attribute(node, 'group', 'int') ?? 1;
  expect(channels === depth * groups);
  const cells = elementCount(grid);
  const at = (index: number): number => {
    const plane = Math.floor(index / cells);
    const filter = plane % filters;
    const group = Math.floor((filter * groups) / filters);
    const first =
      (Math.floor(plane / filters) * channels + group * depth) * cells + (index % cells);
    const term = (i: number): number =>
      weights.at(filter * depth + i) * input.at(first + i * cells);
    return sumOf(depth, term) + (bias?.at(filter) ?? 0);
  };
  return { ...input, dims: [batch, filters, ...grid], cost: input.cost + depth, at };
};

/** Only by a vector or a matrix. */
const matMul: StandIn = (_, read) => {
  const [input, weights] = [read(0), read(1)];
  const [depth = 0, columns = 1] = weights.dims;
  expect(weights.dims.length <= 2 && input.dims.at(-1) === depth && depth <= MAX_TERMS);
  const at = (index: number): number => {
    const first = Math.floor(index / columns) * depth;
    return sumOf(depth, (i) => input.at(first + i) * weights.at(i * columns + (index % columns)));
  };
  const dims = [...input.dims.slice(0, -1), ...weights.dims.slice(1)];
  return { ...input, dims, cost: input.cost + depth, at };
};

/** Only along one short axis. */
const reduce: StandIn = (node, read, scope) => {
  const [input, axes] = [read(0), scope.axes(node)];
  expect(axes?.length === 1);
  const axis = resolveAxis(axes[0]!, input.dims.length);
  const [length, step] = [input.dims[axis]!, elementCount(input.dims.slice(axis + 1))];
  expect(length <= MAX_TERMS);
  const at = (index: number): number => {
    const first = Math.floor(index / step) * length * step + (index % step);
    const sum = sumOf(length, (i) => input.at(first + i * step));
    return node.op === 'ReduceMean' ? sum / length : sum;
  };
  const kept = attribute(node, 'keepdims', 'int') === 0 ? [] : [1];
  return { ...input, dims: input.dims.toSpliced(axis, 1, ...kept), cost: input.cost + length, at };
};

const batchNormalise: StandIn = (node, read) => {
  const input = read(0);
  const byChannel = (i: number): LazyTensor =>
    reshaped(read(i), [input.dims[1] ?? 0, ...input.dims.slice(2).fill(1)]);
  const epsilon = attribute(node, 'epsilon', 'float') ?? 1e-5;
  const standardise = (x: number, mean: number, variance: number): number =>
    (x - mean) / Math.sqrt(variance + epsilon);
  const standard = elementwise([input, byChannel(3), byChannel(4)], standardise, false);
  return elementwise([standard, byChannel(1), byChannel(2)], (x, a, b) => x * a + b, false);
};

/** An assignment to a slice. Its indices are in order, so a search finds an element's update. */
const scatter: StandIn = (_, read) => {
  const [data, indices, updates] = [read(0), read(1), read(2)];
  const rank = data.dims.length;
  expect(!indices.varies && indices.dims.at(-1) === rank);
  const count = elementCount(updates.dims);
  const target = (update: number): number =>
    data.dims.reduce((flat, length, axis) => flat * length + indices.at(update * rank + axis), 0);
  const at = (index: number): number => {
    let [low, high, below, above] = [0, count - 1, -1, Infinity];
    while (low <= high) {
      const middle = Math.floor((low + high) / 2);
      const position = target(middle);
      expect(position > below && position < above);
      if (position === index) return updates.at(middle);
      if (position < index) [low, below] = [middle + 1, position];
      else [high, above] = [middle - 1, position];
    }
    return data.at(index);
  };
  const cost = Math.max(data.cost, updates.cost) + indices.cost;
  return { ...data, varies: data.varies || updates.varies, cost, at };
};

const ONE = fixed([], [1], false);

export const STAND_INS = new Map<string, StandIn>([
  ['QuantizeLinear', unchanged],
  ['DequantizeLinear', dequantise],
  ['DynamicQuantizeLinear', (_, read) => [read(0), ONE]],
  ['Conv', conv],
  ['ConvInteger', conv],
  ['MatMul', matMul],
  ['ReduceSum', reduce],
  ['ReduceMean', reduce],
  ['BatchNormalization', batchNormalise],
  ['ScatterND', scatter],
  ['Exp', unary(Math.exp)],
  ['Sqrt', unary(Math.sqrt)],
]);
