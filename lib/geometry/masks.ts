import { HalfboxError } from '../base/errors';
import type { Box, Mask } from '../base/types';

/** Of one image's masks, which take a byte for each pixel of each box. */
export const MOST_MASK_BYTES = 2 ** 29;

export function checkMaskBytes(bytes: number): void {
  if (bytes <= MOST_MASK_BYTES) return;
  const mebibytes = (count: number): string => `${Math.ceil(count / 2 ** 20)} MiB`;
  throw new HalfboxError(
    'IMAGE_TOO_LARGE',
    `The image's masks would take at least ${mebibytes(bytes)}, where the limit is ` +
      `${mebibytes(MOST_MASK_BYTES)}. Raise scoreThreshold, lower maxDetections, or shrink the image.`,
  );
}

/** The pixels with x1 <= column < x2 and y1 <= row < y2, as in native/kernels/masks/plan.cc. */
export function windowOf({ x1, y1, x2, y2 }: Box): Omit<Mask, 'data'> {
  const [x, y] = [Math.ceil(x1), Math.ceil(y1)];
  return { x, y, width: Math.max(0, Math.ceil(x2) - x), height: Math.max(0, Math.ceil(y2) - y) };
}

/** Buffer's search is many times as fast as that of a typed array. */
export const isEmpty = ({ data }: Mask): boolean =>
  !Buffer.from(data.buffer, data.byteOffset, data.length).includes(1);

/** The pixels that are on any of the masks. */
export function unite(masks: readonly Mask[]): Mask {
  const x = Math.min(...masks.map((mask) => mask.x));
  const y = Math.min(...masks.map((mask) => mask.y));
  const width = Math.max(...masks.map((mask) => mask.x + mask.width)) - x;
  const height = Math.max(...masks.map((mask) => mask.y + mask.height)) - y;
  checkMaskBytes(width * height);
  const data = new Uint8Array(width * height);
  for (const mask of masks) {
    for (let row = 0; row < mask.height; row++) {
      const [from, to] = [row * mask.width, (mask.y - y + row) * width + mask.x - x];
      for (let i = 0; i < mask.width; i++) data[to + i]! |= mask.data[from + i]!;
    }
  }
  return { x, y, width, height, data };
}
