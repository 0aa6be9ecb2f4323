import { isUint8Array } from 'node:util/types';
import { HalfboxError, messageOf } from '../errors';
import { readUserFile, toPath } from '../files';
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

/** Decodes to the upright pixels that OpenCV would give, which is what detectors are trained on. */
export async function decodeImage(image: unknown): Promise<Pixels> {
  const { name, bytes } = await read(image);
  const sharp = loadSharp();
  try {
    // OpenCV ignores colour profiles, and forgives what libjpeg only warns about.
    const { data, info } = await sharp(bytes, {
      autoOrient: true,
      ignoreIcc: true,
      failOn: 'error',
    })
      .raw()
      .toBuffer({ resolveWithObject: true });
    return toPixels({ data, width: info.width, height: info.height });
  } catch (cause) {
    throw new HalfboxError(
      'INVALID_IMAGE',
      `Cannot decode ${name}: ${messageOf(cause).split('\n')[0]}. ` +
        'Give a complete JPEG, PNG, WebP, AVIF, TIFF or GIF file.',
      { cause },
    );
  }
}
