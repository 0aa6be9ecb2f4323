import { HalfboxError } from '../base/errors';
import { arrayKind, bytesOf } from '../base/typed-arrays';
import type { RawImage, Size } from '../base/types';
import { checkChoice, checkInteger, invalid, optional } from '../base/validate';

/** A raw image with nothing left out. */
export interface Pixels extends Required<RawImage> {
  data: Uint8Array;
}

export interface Decoded extends Pixels {
  /** The upright image's own size, of which the pixels may be a smaller copy. */
  original: Size;
}

/** Above the 200 million of the largest phone sensors. */
export const MAX_PIXELS = 250_000_000;

export function checkPixelCount(name: string, { width, height }: Size, limit: number): void {
  if (width * height <= limit) return;
  const message = `Cannot use ${name}: ${width} × ${height} pixels are over the limit of ${limit}.`;
  throw new HalfboxError('IMAGE_TOO_LARGE', `${message} Shrink it, or raise maxPixels.`);
}

const CHANNELS = [1, 3, 4] as const;
const MAX_SIDE = 2 ** 24;

export function isRawImage(image: unknown): image is RawImage {
  return typeof image === 'object' && image !== null && 'data' in image;
}

/** With a stride, a padding byte could pass for alpha, so only an unambiguous length will do. */
function inferChannels(
  { width, height, data }: RawImage,
  stride: number | undefined,
): Pixels['channels'] {
  const possible = CHANNELS.filter((channels) =>
    stride === undefined
      ? data.length === width * height * channels
      : stride >= width * channels && (channels > 1 || stride < width * 3),
  );
  if (possible.length === 1) return possible[0]!;
  const given = stride === undefined ? `${data.length} bytes` : `a stride of ${stride} bytes`;
  throw new HalfboxError(
    'INVALID_IMAGE',
    `The number of channels does not follow from ${given} for ${width} × ${height} pixels. ` +
      'Check the size, or set channels and stride.',
  );
}

/** Checks a raw image. The result shares its memory. */
export function toPixels(image: RawImage): Pixels {
  const kind = arrayKind(image.data);
  if (kind !== 'Uint8Array' && kind !== 'Uint8ClampedArray') {
    throw invalid("the image's data", 'a Uint8Array or a Uint8ClampedArray', image.data);
  }
  const width = checkInteger("the image's width", image.width, 1, MAX_SIDE);
  const height = checkInteger("the image's height", image.height, 1, MAX_SIDE);
  const order = checkChoice('order', image.order ?? 'rgb', ['rgb', 'bgr']);
  const givenStride = optional(checkInteger, 'stride', image.stride, 1);
  const channels =
    image.channels === undefined
      ? inferChannels(image, givenStride)
      : checkChoice('channels', image.channels, CHANNELS);

  const rowBytes = width * channels;
  const stride = givenStride ?? rowBytes;
  const { length } = image.data;
  // The last row may lack its padding. Anything longer means that the description is wrong.
  if (stride < rowBytes || length < stride * (height - 1) + rowBytes || length > stride * height) {
    throw new HalfboxError(
      'INVALID_IMAGE',
      `${length} bytes are not ${height} rows of ${width} pixels with ${channels} channels, ` +
        `${stride} bytes apart. Check width, height, channels and stride.`,
    );
  }
  return { data: bytesOf(image.data), width, height, channels, order, stride };
}
