// The numbers that a constant stands for, whether it is stored as floats or quantised.
import { attribute, elementCount, type StoredTensor } from '../../onnx/ir';
import type { Scope } from '../../onnx/scope';
import { numbersOf } from '../../onnx/stored-tensor';

const MAX_VALUES = 2 ** 20;

export interface RealValues {
  dims: readonly number[];
  values: Float64Array;
}

function stored(tensor: StoredTensor | undefined): RealValues | undefined {
  if (!tensor || elementCount(tensor.dims) > MAX_VALUES) return undefined;
  const { dims } = tensor;
  const values = numbersOf(tensor);
  return values?.length === elementCount(dims)
    ? { dims, values: new Float64Array(values) }
    : undefined;
}

/** An empty name stands for a scale of 1, or a zero point of 0. */
export function dequantised(
  scope: Scope,
  [levels, scale, zeroPoint]: readonly (string | undefined)[],
  axis: number,
): RealValues | undefined {
  const [integers, scales, zeros] = [levels, scale, zeroPoint].map((name) =>
    stored(scope.constant(scope.beforeCasts(name))),
  );
  if (!integers || (scale && !scales) || (zeroPoint && !zeros)) return undefined;
  const inner = elementCount(integers.dims.slice(axis).slice(1));
  const along = (list: RealValues | undefined, index: number): number | undefined =>
    list?.values[Math.floor(index / inner) % list.values.length];
  const values = integers.values.map(
    (level, i) => (level - (along(zeros, i) ?? 0)) * (along(scales, i) ?? 1),
  );
  return { dims: integers.dims, values };
}

/** Returns nothing for a value that is no constant, or whose data is not at hand. */
export function realValues(scope: Scope, name: string | undefined): RealValues | undefined {
  const origin = scope.beforeCasts(name);
  const node = scope.producerOfType(origin, 'DequantizeLinear');
  if (!node) return stored(scope.constant(origin));
  const quantising = scope.producerOfType(node.inputs[0], 'QuantizeLinear');
  if (quantising) return stored(scope.constant(scope.beforeCasts(quantising.inputs[0])));
  return dequantised(scope, node.inputs, attribute(node, 'axis', 'int') ?? 1);
}
