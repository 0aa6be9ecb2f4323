// Which layers of an fp16 network multiply in 16-bit integers. Each input is first scaled and
// rounded, which only many multiplications make up for.
import { BLOCK, type Features } from './features';
import type { Layer } from './layer';

/** As in native/kernels/conv/spec.h. */
const MOST_DEPTH = 8192;

export function gainsFromInt16(
  { window, inputs, outputs, groups }: Layer,
  input: Features,
): boolean {
  // Integers are multiplied in whole blocks, where floats skip the channels that pad one.
  const blocks = input.segments.reduce((sum, { channels }) => sum + Math.ceil(channels / BLOCK), 0);
  const taps = window.kernelSize ** 2;
  const isWinograd = taps === 9 && window.stride === 1 && window.dilation === 1;
  const depth = isWinograd ? inputs : inputs * taps;
  return (
    groups === 1 &&
    blocks * BLOCK * taps <= MOST_DEPTH &&
    inputs >= 0.85 * blocks * BLOCK &&
    outputs >= 32 &&
    depth >= 64 &&
    depth * outputs >= 64 * 64
  );
}

/** A first layer, which reads the image. */
export const stemGainsFromInt16 = ({ window }: Layer): boolean =>
  window.stride === 2 && window.dilation === 1 && window.kernelSize >= 6;
