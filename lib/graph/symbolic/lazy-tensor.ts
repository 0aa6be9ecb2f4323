// A tensor whose elements are computed on demand, in double precision, so its size costs nothing.
import { elementCount } from '../../onnx/ir';

export interface LazyTensor {
  readonly dims: readonly number[];
  readonly integer: boolean;
  /** Whether the contents depend on the image, and not only on constants and shapes. */
  readonly varies: boolean;
  /** How many steps one element takes. */
  readonly cost: number;
  at(index: number): number;
}

/** The graph does something other than what is being looked for. */
export class Mismatch extends Error {}

export function expect(condition: unknown): asserts condition {
  if (!condition) throw new Mismatch();
}

/** Returns nothing on a mismatch. */
export function attempt<T>(match: () => T): T | undefined {
  try {
    return match();
  } catch (error) {
    if (error instanceof Mismatch) return undefined;
    throw error;
  }
}

export function expectDims(tensor: LazyTensor, dims: readonly number[]): void {
  expect(
    tensor.dims.length === dims.length && tensor.dims.every((length, i) => length === dims[i]),
  );
}

/** Leaves room only for double-precision rounding. */
export function expectClose(actual: number, expected: number): void {
  expect(Math.abs(actual - expected) <= 1e-9 * Math.max(1, Math.abs(expected)));
}

export function expectBox(actual: number[], expected: number[]): void {
  actual.forEach((edge, i) => expectClose(edge, expected[i]!));
}

/** Repeatable logits from -3 to 3, where the sigmoid is far from flat. */
export function noise(level: number, index: number): number {
  const hash = Math.imul(index ^ (index >>> 13) ^ (level << 24), 0x9e3779b1);
  return ((Math.imul(hash ^ (hash >>> 15), 0x85ebca6b) >>> 0) / 2 ** 32) * 6 - 3;
}

export function fixed(
  dims: readonly number[],
  values: ArrayLike<number>,
  integer: boolean,
): LazyTensor {
  return { dims, integer, varies: false, cost: 1, at: (index) => values[index]! };
}

export function variable(
  dims: readonly number[],
  at: LazyTensor['at'],
  integer = false,
): LazyTensor {
  return { dims, integer, varies: true, cost: 1, at };
}

/** A tensor of which only the shape may be used. */
export function shapeOnly(dims: readonly number[]): LazyTensor {
  return variable(dims, () => {
    throw new Mismatch();
  });
}

/** The values of a small tensor that does not vary, such as a shape or a list of axes. */
export function valuesOf(tensor: LazyTensor | undefined): number[] {
  expect(tensor && !tensor.varies && elementCount(tensor.dims) <= 1024);
  return Array.from({ length: elementCount(tensor.dims) }, (_, i) => tensor.at(i));
}

export function stridesOf(dims: readonly number[]): number[] {
  return dims.map((_, axis) => elementCount(dims.slice(axis + 1)));
}

export function resolveAxis(axis: number, rank: number): number {
  expect(axis >= -rank && axis < rank);
  return axis < 0 ? axis + rank : axis;
}

export function reshaped(input: LazyTensor, dims: readonly number[]): LazyTensor {
  expect(dims.every((length) => Number.isInteger(length) && length >= 0));
  expect(elementCount(dims) === elementCount(input.dims));
  return { ...input, dims };
}

export function strided(
  input: LazyTensor,
  dims: number[],
  strides: number[],
  offset = 0,
): LazyTensor {
  const at = (index: number): number => {
    let position = offset;
    for (let axis = dims.length - 1; axis >= 0; axis--) {
      const rest = Math.floor(index / dims[axis]!);
      position += (index - rest * dims[axis]!) * strides[axis]!;
      index = rest;
    }
    return input.at(position);
  };
  return { ...input, dims, cost: input.cost + 1, at };
}

export function broadcastDims(shapes: readonly (readonly number[])[]): number[] {
  const rank = Math.max(...shapes.map(({ length }) => length));
  return Array.from({ length: rank }, (_, axis) => {
    const lengths = new Set(shapes.map((dims) => dims[axis - rank + dims.length] ?? 1));
    lengths.delete(1);
    expect(lengths.size <= 1);
    return [...lengths][0] ?? 1;
  });
}

export function broadcast(input: LazyTensor, dims: number[]): LazyTensor {
  if (elementCount(input.dims) === elementCount(dims)) return { ...input, dims };
  if (elementCount(input.dims) === 1) return { ...input, dims, at: () => input.at(0) };
  const padded = [...dims.slice(input.dims.length).fill(1), ...input.dims];
  const strides = stridesOf(padded).map((stride, axis) => (padded[axis] === 1 ? 0 : stride));
  return strided(input, dims, strides);
}
