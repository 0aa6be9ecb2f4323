// What a QuantizeLinear or a DequantizeLinear of features does.
import { attribute, DataType, isStandard, type Node } from '../../../onnx/ir';
import type { Scope } from '../../../onnx/scope';
import { realValues } from '../../analysis/real-values';
import type { Quantisation } from '../features';

const SMALLEST_NORMAL = 2 ** -126;

export const isByte = (type: number | undefined): boolean =>
  type === DataType.uint8 || type === DataType.int8;

/** What is added to a value of this type to hold it as an unsigned byte. */
export const shiftOf = (type: number | undefined): number => (type === DataType.int8 ? 128 : 0);

/** Returns nothing unless the node is between fp32 and 8 bits, with one scale for all values. */
export function readRounding(scope: Scope, node: Node | undefined): Quantisation | undefined {
  if (!node || !isStandard(node, 'QuantizeLinear', 'DequantizeLinear')) return undefined;
  const ends = [node.inputs[0], node.outputs[0]].map((name) => scope.type(name));
  const [real, whole] = node.op === 'QuantizeLinear' ? ends : ends.reverse();
  const [scale = 0, zero] = [1, 2].map((position) => {
    const values = node.inputs[position] ? realValues(scope, node.inputs[position])?.values : [0];
    return values?.length === 1 ? values[0] : undefined;
  });
  const fits = real === DataType.float32 && isByte(whole) && !attribute(node, 'block_size', 'int');
  return fits && scale >= SMALLEST_NORMAL && scale < Infinity && zero !== undefined
    ? { scale, zero: zero + shiftOf(whole) }
    : undefined;
}

export function roundToEven(value: number): number {
  const nearest = Math.round(value);
  return nearest - value === 0.5 && nearest % 2 !== 0 ? nearest - 1 : nearest;
}

export const byteOf = (value: number, { scale, zero }: Quantisation): number =>
  Math.max(0, Math.min(255, roundToEven(Math.fround(value / scale)) + zero)) || 0;

export const valueOf = (byte: number, { scale, zero }: Quantisation): number =>
  Math.fround((byte - zero) * scale);
