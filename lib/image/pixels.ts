import * as v from 'valibot';
import { HalfboxError } from '../base/errors';
import { check, choice, fields, integer } from '../base/schemas';
import { arrayKind, bytesOf, checkAttached } from '../base/typed-arrays';
import type { RawImage, Size } from '../base/types';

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

/** As in OpenCV. A decoder's time follows the rows, however short they are. */
const MAX_FILE_SIDE = 2 ** 20;

/** Checks the size that a file's header gives. */
export function checkFileSize(name: string, size: Size, maxPixels: number): void {
  checkPixelCount(name, size, maxPixels);
  const { width, height } = size;
  if (Math.max(width, height) <= MAX_FILE_SIDE) return;
  const message = `Cannot use ${name}: a side of its ${width} × ${height} pixels is over`;
  throw new HalfboxError('IMAGE_TOO_LARGE', `${message} ${MAX_FILE_SIDE}. Cut it into parts.`);
}

const CHANNELS = [1, 3, 4] as const;
const SIDE = integer(1, 2 ** 24);

const RAW_IMAGE = fields({
  data: v.custom<RawImage['data']>(
    (data) => ['Uint8Array', 'Uint8ClampedArray'].includes(arrayKind(data) ?? ''),
    'a Uint8Array or a Uint8ClampedArray',
  ),
  width: SIDE,
  height: SIDE,
  order: v.nullish(choice(['rgb', 'bgr']), 'rgb'),
  stride: v.optional(integer(1)),
  channels: v.optional(choice(CHANNELS)),
});

export function isRawImage(image: unknown): image is RawImage {
  return typeof image === 'object' && image !== null && 'data' in image;
}

/** With a stride, a padding byte could pass for alpha, so only an unambiguous length will do. */
function inferChannels({ width, height, data, stride }: RawImage): Pixels['channels'] {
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
export function toPixels(given: RawImage): Pixels {
  const image = check('image', RAW_IMAGE, given);
  checkAttached('image.data', image.data);
  const { width, height, order, channels = inferChannels(image) } = image;

  const rowBytes = width * channels;
  const stride = image.stride ?? rowBytes;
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
