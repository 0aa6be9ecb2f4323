// fp16 in plain JavaScript, since Node 20 has no Float16Array.

export const HALF_MAX = 65504;
export const HALF_MIN_NORMAL = 2 ** -14;

const single = new Float32Array(1);
const singleBits = new Uint32Array(single.buffer);

export function fromHalf(bits: number): number {
  const magnitude = bits & 0x7fff;
  if (magnitude < 0x400) return (bits & 0x8000 ? -magnitude : magnitude) * 2 ** -24;
  const rebias = magnitude >= 0x7c00 ? 224 : 112;
  singleBits[0] = ((bits & 0x8000) << 16) | ((magnitude << 13) + (rebias << 23));
  return single[0]!;
}

/** Rounds an fp32 value to nearest, ties to even. */
export function toHalf(value: number): number {
  if (Number.isNaN(value)) return 0x7e00;
  single[0] = value;
  const sign = (singleBits[0]! >>> 16) & 0x8000;
  const magnitude = singleBits[0]! & 0x7fffffff;
  const size = Math.abs(single[0]);
  if (size >= HALF_MAX + 16) return sign | 0x7c00;
  // Beside 0.5, fp32 steps by 2^-24 like the subnormal halves, so the addition rounds for us.
  if (size < HALF_MIN_NORMAL) return sign | ((Math.fround(size + 0.5) - 0.5) * 2 ** 24);
  return sign | ((magnitude - (112 << 23) + 0xfff + ((magnitude >>> 13) & 1)) >>> 13);
}

export function toHalves(values: ArrayLike<number>): Uint16Array {
  const halves = new Uint16Array(values.length);
  for (let i = 0; i < halves.length; i++) halves[i] = toHalf(values[i]!);
  return halves;
}

export function fromHalves(halves: Uint16Array): Float32Array {
  const values = new Float32Array(halves.length);
  for (let i = 0; i < values.length; i++) values[i] = fromHalf(halves[i]!);
  return values;
}
