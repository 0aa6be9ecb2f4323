import { parentPort } from 'node:worker_threads';
import { type Geometry, networkScale } from '../detector/placement';
import { readUserFile } from '../files';
import type { Size } from '../types';
import { ownMemory, toFailure } from '../worker/reply';
import { decodeBytes } from './formats';
import type { Decoded } from './pixels';

export interface DecodeOptions {
  maxPixels: number;
  /** The network for which a large JPEG may be decoded smaller. */
  shrinkFor?: Geometry;
}

export interface DecodeRequest {
  id: number;
  file: string | Uint8Array;
  options: DecodeOptions;
}

export interface TimedDecoded extends Decoded {
  milliseconds: number;
}

async function decode({
  file,
  options: { maxPixels, shrinkFor },
}: DecodeRequest): Promise<TimedDecoded> {
  const start = performance.now();
  const name = typeof file === 'string' ? file : `the ${file.length} bytes given`;
  const bytes = typeof file === 'string' ? await readUserFile('picture', file) : file;
  // Twice the network's size leaves the last halving to the resize that it was trained on.
  const leastScale = (size: Size): number => (shrinkFor ? 2 * networkScale(size, shrinkFor) : 1);
  const decoded = await decodeBytes(bytes, { name, maxPixels, leastScale });
  return { ...decoded, milliseconds: performance.now() - start };
}

parentPort?.on('message', (request: DecodeRequest) => {
  decode(request)
    .then((decoded) => {
      const data = ownMemory(decoded.data);
      parentPort?.postMessage([request.id, { result: { ...decoded, data } }], [data.buffer]);
    })
    .catch((error: unknown) => {
      const failure = toFailure(error, {
        code: 'INVALID_IMAGE',
        message: 'Cannot decode the picture',
      });
      parentPort?.postMessage([request.id, failure]);
    });
});
