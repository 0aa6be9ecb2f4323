// Makes an image file of pixels.
import { HalfboxError } from '../base/errors';
import type { ImageFormat, Size } from '../base/types';
import { type Budget, isDamage } from './budget';
import type { Canvas } from './canvas';
import { loadSharp } from './load-sharp';

/** By this the command line knows the files that it may replace. */
export const SIGNATURE = 'halfbox drawing';

const ENCODERS: Record<ImageFormat, { maxSide: number; nanosecondsPerPixel: number }> = {
  jpeg: { maxSide: 65500, nanosecondsPerPixel: 50 },
  png: { maxSide: 2 ** 20, nanosecondsPerPixel: 80 },
  webp: { maxSide: 16383, nanosecondsPerPixel: 150 },
};
const NANOSECONDS_PER_ROW = 20_000;

const tooLarge = ({ width, height }: Size, format: ImageFormat, reason: string): HalfboxError =>
  new HalfboxError(
    'IMAGE_TOO_LARGE',
    `Cannot draw ${width} × ${height} pixels as ${format}: ${reason}`,
  );

/** Comes before the work that makes the pixels, which a refusal or a change of lane would waste. */
export function expectEncoding(size: Size, format: ImageFormat, budget: Budget): void {
  const { maxSide, nanosecondsPerPixel } = ENCODERS[format];
  const side = Math.max(size.width, size.height);
  if (side > maxSide)
    throw tooLarge(size, format, `a side may have at most ${maxSide}. Shrink the image.`);
  budget.expect(size.width * size.height * nanosecondsPerPixel + side * NANOSECONDS_PER_ROW);
}

/** An `svg` is laid over the pixels on their way. */
export async function encode(
  { data, width, height, channels = 3 }: Canvas & { channels?: 3 | 4 },
  format: ImageFormat,
  budget: Budget,
  svg?: Buffer,
): Promise<Uint8Array> {
  const file = loadSharp()(data, { raw: { width, height, channels }, limitInputPixels: false })
    .withExif({ IFD0: { Software: SIGNATURE } })
    .toFormat(format, format === 'png' ? {} : { quality: 90 });
  if (svg) file.composite([{ input: svg, limitInputPixels: false, unlimited: true }]).removeAlpha();
  try {
    return (await budget.limit(file, (each) => each.toUint8Array())).data;
  } catch (error) {
    if (!isDamage(error)) throw error;
    const reason = 'it is too large, or has too many boxes. Shrink the image, or draw fewer.';
    throw tooLarge({ width, height }, format, reason);
  }
}
