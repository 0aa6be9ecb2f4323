import { isUint8Array } from 'node:util/types';
import { copyBytes } from '../base/copy-bytes';
import { toPath } from '../base/files';
import { invalid } from '../base/invalid';
import { checkAttached } from '../base/typed-arrays';
import { inImageWorker } from './client';
import { nameOf } from './input';
import { MAX_PIXELS } from './pixels';
import { formatOf } from './signatures';
import type { TimedDecoded } from './worker';

/** An absolute path, or a private copy of the bytes. */
export type ImageFile = Promise<string | Uint8Array>;

async function copyImage(bytes: Uint8Array, signal: AbortSignal | undefined): Promise<Uint8Array> {
  checkAttached('the image', bytes);
  formatOf(nameOf(bytes), bytes);
  return copyBytes(bytes, signal);
}

export function takeFile(image: unknown, signal?: AbortSignal): ImageFile {
  if (typeof image === 'string' || image instanceof URL)
    return Promise.resolve(toPath('the image', image));
  if (!isUint8Array(image)) {
    throw invalid(
      'the image',
      'a path, a file URL, a Uint8Array or { data, width, height }',
      image,
    );
  }
  const copy = copyImage(image, signal);
  // A call that ends early never looks at it.
  copy.catch(() => undefined);
  return copy;
}

/** Gives the upright pixels that OpenCV would, which is what detectors are trained on. */
export async function decodeImage(image: unknown): Promise<TimedDecoded> {
  return inImageWorker('decode', takeFile(image), { maxPixels: MAX_PIXELS });
}
