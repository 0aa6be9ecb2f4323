import { isUint8Array } from 'node:util/types';
import type { Sharp } from 'sharp';
import { HalfboxError, messageOf } from '../errors';
import { readUserFile, toPath } from '../files';
import type { Size } from '../types';
import { invalid } from '../validate';
import { loadSharp } from './load-sharp';
import { type Pixels, toPixels } from './pixels';

async function read(image: unknown): Promise<{ name: string; bytes: Uint8Array }> {
  if (isUint8Array(image)) return { name: `the ${image.length} bytes given`, bytes: image };
  if (typeof image !== 'string' && !(image instanceof URL)) {
    throw invalid(
      'the image',
      'a path, a file URL, a Uint8Array or { data, width, height }',
      image,
    );
  }
  const path = toPath('the image', image);
  return { name: path, bytes: await readUserFile('picture', path) };
}

export interface Decoded extends Pixels {
  /** The upright picture's own size, of which the pixels may be a smaller copy. */
  original: Size;
}

/** Below this, sharp decodes in full and then resizes, which saves nothing. */
const LEAST_SHRINKING = 3;

/** Gives the factor by which a picture of this size may be scaled. */
type LeastScale = (size: Size) => number;

async function shrinkJpeg(decoder: Sharp, leastScale: LeastScale): Promise<Size | undefined> {
  const { format, autoOrient: size } = await decoder.metadata();
  const scale = leastScale(size);
  if (format !== 'jpeg' || scale * LEAST_SHRINKING > 1) return undefined;
  const [width, height] = [size.width, size.height].map((side) => Math.ceil(side * scale));
  decoder.resize(width, height, { fit: 'fill', kernel: 'linear' });
  return size;
}

/** Decodes to the upright pixels that OpenCV would give, which is what detectors are trained on. */
export async function decodeImage(image: unknown, leastScale?: LeastScale): Promise<Decoded> {
  const { name, bytes } = await read(image);
  const sharp = loadSharp();
  try {
    // OpenCV ignores colour profiles, and forgives what libjpeg only warns about.
    const decoder = sharp(bytes, { autoOrient: true, ignoreIcc: true, failOn: 'error' });
    const original = leastScale && (await shrinkJpeg(decoder, leastScale));
    const { data, info } = await decoder.raw().toBuffer({ resolveWithObject: true });
    const size = { width: info.width, height: info.height };
    return { ...toPixels({ data, ...size }), original: original ?? size };
  } catch (cause) {
    throw new HalfboxError(
      'INVALID_IMAGE',
      `Cannot decode ${name}: ${messageOf(cause).split('\n')[0]}. ` +
        'Give a complete JPEG, PNG, WebP, AVIF, TIFF or GIF file.',
      { cause },
    );
  }
}
