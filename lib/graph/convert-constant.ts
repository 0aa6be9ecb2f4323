// Constants for which plain rounding is not the best change of precision.
import { fromHalf, toHalf } from '../half';
import { DataType, elementCount, type StoredTensor } from './ir';
import { chunksOf, convertTensor, numbersOf, storedTensor } from './stored-tensor';

export type ConstantRole = 'setting' | 'kernels' | 'other';

function simplestFraction(half: number): number {
  for (let denominator = 1; denominator <= 32; denominator++) {
    const fraction = Math.round(half * denominator) / denominator;
    if (fromHalf(toHalf(fraction)) === half) return fraction;
  }
  return half;
}

/** Someone wrote a round number. A scale of 1.6 is 1.5996 in fp16, which makes five pixels seven. */
function widenSetting(tensor: StoredTensor): StoredTensor | undefined {
  const values = numbersOf(tensor);
  return (
    values && storedTensor(DataType.float32, tensor.dims, Array.from(values, simplestFraction))
  );
}

/**
 * A kernel's taps see nearly the same value, so their rounding errors add up. Each tap therefore
 * takes on the error of the one before it, and the kernel's sum stays right.
 */
function narrowKernels(tensor: StoredTensor): StoredTensor | undefined {
  const chunks = chunksOf(tensor);
  if (!chunks) return undefined;
  const taps = elementCount(tensor.dims.slice(2));
  const halves = new Uint16Array(elementCount(tensor.dims));
  let [position, error] = [0, 0];
  for (const chunk of chunks) {
    for (let i = 0; i < chunk.length; i++, position++) {
      const wanted = chunk[i]! + (position % taps === 0 ? 0 : error);
      halves[position] = toHalf(wanted);
      error = Number.isFinite(wanted) ? wanted - fromHalf(halves[position]!) : 0;
    }
  }
  return { type: DataType.float16, dims: tensor.dims, bytes: new Uint8Array(halves.buffer) };
}

/** Between fp16 and fp32. Returns nothing if the data cannot be read. */
export function convertConstant(
  tensor: StoredTensor,
  type: number,
  role: ConstantRole,
): StoredTensor | undefined {
  if (role === 'setting' && elementCount(tensor.dims) <= 8) return widenSetting(tensor);
  if (role === 'kernels' && type === DataType.float16) return narrowKernels(tensor);
  return convertTensor(tensor, type);
}
