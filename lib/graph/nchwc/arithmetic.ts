// Which layers of an fp16 network multiply in 16-bit integers.
import { BLOCK } from './features';
import type { Layer } from './layer';

/** As in native/kernels/conv/spec.h. */
const MOST_DEPTH = 8192;

/** Each input is first scaled and rounded, which only many multiplications make up for. */
export function gainsFromInt16({ window, outputs, groups }: Layer, inputBlocks: number): boolean {
  const inputs = inputBlocks * BLOCK;
  const depth = inputs * window.kernelSize ** 2;
  const isWinograd = window.kernelSize === 3 && window.stride === 1 && window.dilation === 1;
  return groups === 1 && depth <= MOST_DEPTH && outputs >= 32 && (isWinograd ? inputs : depth) >= 64;
}
