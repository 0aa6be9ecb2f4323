// Operators that only rearrange elements or measure a tensor.
import { attribute, elementCount, isFloat, type Node } from '../../onnx/ir';
import { numbersOf } from '../../onnx/stored-tensor';
import {
  broadcast,
  broadcastDims,
  expect,
  fixed,
  type LazyTensor,
  reshaped,
  resolveAxis,
  strided,
  stridesOf,
  valuesOf,
} from './lazy-tensor';

/** `rest` holds undefined for an optional input that is left out. */
export type Operator = (
  node: Node,
  input: LazyTensor,
  ...rest: (LazyTensor | undefined)[]
) => LazyTensor | LazyTensor[];

/** Later opsets turned several attributes into inputs. */
function listOf(
  node: Node,
  name: string,
  input: LazyTensor | undefined,
): readonly number[] | undefined {
  return attribute(node, name, 'ints') ?? (input && valuesOf(input));
}

function axisOf(node: Node, input: LazyTensor): number {
  return resolveAxis(attribute(node, 'axis', 'int') ?? 0, input.dims.length);
}

function sliceAxis(
  input: LazyTensor,
  axis: number,
  start: number,
  count: number,
  step = 1,
): LazyTensor {
  const strides = stridesOf(input.dims);
  const stride = strides[axis]!;
  const dims = input.dims.with(axis, count);
  return strided(input, dims, strides.with(axis, stride * step), start * stride);
}

const slice: Operator = (node, input, ...rest) => {
  const starts = listOf(node, 'starts', rest[0]);
  const ends = listOf(node, 'ends', rest[1]);
  const axes = listOf(node, 'axes', rest[2]);
  const steps = listOf(node, 'steps', rest[3]);
  expect(starts && ends?.length === starts.length);
  return starts.reduce((result, start, i) => {
    const axis = resolveAxis(axes?.[i] ?? i, input.dims.length);
    const length = input.dims[axis]!;
    const step = steps?.[i] ?? 1;
    expect(step !== 0);
    const clamp = (index: number, low: number): number =>
      Math.min(Math.max(index < 0 ? index + length : index, low), step > 0 ? length : length - 1);
    const first = clamp(start, 0);
    const count = Math.ceil((clamp(ends[i]!, step > 0 ? 0 : -1) - first) / step);
    return sliceAxis(result, axis, first, Math.max(count, 0), step);
  }, input);
};

const split: Operator = (node, input, given) => {
  const axis = axisOf(node, input);
  const length = input.dims[axis]!;
  const sizes =
    listOf(node, 'split', given) ?? node.outputs.map(() => length / node.outputs.length);
  let end = 0;
  const parts = sizes.map((size) => sliceAxis(input, axis, (end += size) - size, size));
  expect(end === length && sizes.every((size) => Number.isInteger(size) && size >= 0));
  return parts;
};

const concat: Operator = (node, first, ...rest) => {
  const parts = [first, ...rest.filter((part) => part !== undefined)];
  const axis = axisOf(node, first);
  const others = (part: LazyTensor): string => part.dims.toSpliced(axis, 1).join();
  expect(parts.every((part) => part.dims.length > axis && others(part) === others(first)));
  const length = parts.reduce((sum, part) => sum + part.dims[axis]!, 0);
  const inner = elementCount(first.dims.slice(axis + 1));
  const at = (index: number): number => {
    const outer = Math.floor(index / (length * inner));
    let position = index - outer * length * inner;
    for (const part of parts) {
      const size = part.dims[axis]! * inner;
      if (position < size) return part.at(outer * size + position);
      position -= size;
    }
    return NaN;
  };
  return {
    dims: first.dims.with(axis, length),
    integer: first.integer,
    varies: parts.some(({ varies }) => varies),
    cost: 1 + parts.reduce((most, { cost }) => Math.max(most, cost), 0),
    at,
  };
};

const gather: Operator = (node, input, indices) => {
  expect(indices);
  const axis = axisOf(node, input);
  const length = input.dims[axis]!;
  const inner = elementCount(input.dims.slice(axis + 1));
  const count = elementCount(indices.dims);
  const at = (index: number): number => {
    const row = Math.floor(index / inner);
    const picked = resolveAxis(indices.at(row % count), length);
    return input.at((Math.floor(row / count) * length + picked) * inner + (index % inner));
  };
  return {
    dims: input.dims.toSpliced(axis, 1, ...indices.dims),
    integer: input.integer,
    varies: input.varies || indices.varies,
    cost: input.cost + indices.cost + 1,
    at,
  };
};

const reshape: Operator = (node, input, shape) => {
  const keepsZero = attribute(node, 'allowzero', 'int');
  const dims = valuesOf(shape).map((length, axis) =>
    length === 0 && !keepsZero ? (input.dims[axis] ?? 0) : length,
  );
  const rest = elementCount(input.dims) / elementCount(dims.filter((length) => length !== -1));
  return reshaped(
    input,
    dims.map((length) => (length === -1 ? rest : length)),
  );
};

export const MOVEMENT: Record<string, Operator> = {
  Concat: concat,
  Gather: gather,
  Reshape: reshape,
  Slice: slice,
  Split: split,
  Identity: (_, input) => input,
  Size: (_, input) => fixed([], [elementCount(input.dims)], true),
  Shape(node, input) {
    const dims = input.dims.slice(attribute(node, 'start', 'int'), attribute(node, 'end', 'int'));
    return fixed([dims.length], dims, true);
  },
  Flatten(node, input) {
    const axis = attribute(node, 'axis', 'int') ?? 1;
    const halves = [input.dims.slice(0, axis), input.dims.slice(axis)];
    return reshaped(input, halves.map(elementCount));
  },
  Squeeze(node, input, given) {
    const axes = listOf(node, 'axes', given)?.map((axis) => resolveAxis(axis, input.dims.length));
    const kept = input.dims.filter((length, axis) => (axes ? !axes.includes(axis) : length !== 1));
    return reshaped(input, kept);
  },
  Unsqueeze(node, input, given) {
    const axes = listOf(node, 'axes', given) ?? [];
    const sorted = axes
      .map((axis) => resolveAxis(axis, input.dims.length + axes.length))
      .sort((a, b) => a - b);
    return reshaped(
      input,
      sorted.reduce((dims, axis) => dims.toSpliced(axis, 0, 1), input.dims),
    );
  },
  Transpose(node, input) {
    const order = attribute(node, 'perm', 'ints') ?? [...input.dims.keys()].reverse();
    expect(order.length === input.dims.length);
    const permute = (list: readonly number[]): number[] =>
      order.map((axis) => list[resolveAxis(axis, list.length)]!);
    return strided(input, permute(input.dims), permute(stridesOf(input.dims)));
  },
  Expand: (_, input, shape) => broadcast(input, broadcastDims([input.dims, valuesOf(shape)])),
  Tile(_, input, given) {
    const repeats = valuesOf(given);
    expect(repeats.length === input.dims.length && repeats.every((count) => count >= 0));
    const apart = reshaped(
      input,
      input.dims.flatMap((length) => [1, length]),
    );
    const repeated = broadcast(
      apart,
      input.dims.flatMap((length, i) => [repeats[i]!, length]),
    );
    return reshaped(
      repeated,
      input.dims.map((length, i) => length * repeats[i]!),
    );
  },
  ConstantOfShape(node, shape) {
    const stored = attribute(node, 'value', 'tensor');
    const value = stored ? numbersOf(stored) : [0];
    expect(value);
    return broadcast(fixed([], value, !!stored && !isFloat(stored.type)), valuesOf(shape));
  },
};
