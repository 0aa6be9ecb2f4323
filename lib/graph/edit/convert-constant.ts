// Constants for which plain rounding is not the best change of precision.
import { fromHalf, toHalf } from '../../base/half';
import { DataType, elementCount, type StoredTensor } from '../../onnx/ir';
import { convertTensor, mapTensor, numbersOf, storedTensor } from '../../onnx/stored-tensor';

export type ConstantRole = 'setting' | 'kernels' | 'other';

function simplestFraction(half: number): number {
  for (let denominator = 1; denominator <= 32; denominator++) {
    const fraction = Math.round(half * denominator) / denominator;
    if (fromHalf(toHalf(fraction)) === half) return fraction;
  }
  return half;
}

/** Someone wrote a round number. A scale of 1.6 is 1.5996 in fp16, which makes five pixels seven. */
function settingToFp32(tensor: StoredTensor): StoredTensor | undefined {
  const values = numbersOf(tensor);
  return (
    values && storedTensor(DataType.float32, tensor.dims, Array.from(values, simplestFraction))
  );
}

/**
 * A kernel's taps see nearly the same value, so their rounding errors add up. Each tap therefore
 * takes on the error of the one before it, and the kernel's sum stays right.
 */
function kernelsToFp16(tensor: StoredTensor): StoredTensor | undefined {
  const taps = elementCount(tensor.dims.slice(2));
  let error = 0;
  return mapTensor(tensor, DataType.float16, (chunk, start) => {
    const halves = new Uint16Array(chunk.length);
    for (let i = 0; i < chunk.length; i++) {
      const wanted = chunk[i]! + ((start + i) % taps === 0 ? 0 : error);
      halves[i] = toHalf(wanted);
      error = Number.isFinite(wanted) ? wanted - fromHalf(halves[i]!) : 0;
    }
    return halves;
  });
}

/** Between fp16 and fp32. Returns nothing if the data cannot be read. */
export function convertConstant(
  tensor: StoredTensor,
  type: number,
  role: ConstantRole,
): StoredTensor | undefined {
  if (role === 'setting' && elementCount(tensor.dims) <= 8) return settingToFp32(tensor);
  if (type !== DataType.float16) return convertTensor(tensor, type);
  const rounded = role === 'kernels' ? kernelsToFp16(tensor) : convertTensor(tensor, type);
  return rounded && Object.assign(rounded, { unrounded: tensor });
}
