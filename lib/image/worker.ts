// The thread that reads, decodes and draws pictures.
import { parentPort } from 'node:worker_threads';
import { readUserFile } from '../base/files';
import { ownMemory, toFailure } from '../base/reply';
import type { Detection, Size } from '../base/types';
import { type Geometry, networkScale } from '../geometry/placement';
import { decodeBytes } from './formats';
import { type Decoded, isRawImage, type Pixels } from './pixels';
import { type Format, render } from './render';
import { together } from './turns';

/** An absolute path, a file's bytes, or pixels. */
export type Picture = string | Uint8Array | Pixels;

export interface DecodeOptions {
  maxPixels: number;
  /** The network for which a large JPEG may be decoded smaller. */
  shrinkFor?: Geometry;
}

export interface TimedDecoded extends Decoded {
  milliseconds: number;
}

async function decode(
  picture: Picture,
  { maxPixels, shrinkFor }: DecodeOptions,
): Promise<TimedDecoded> {
  if (isRawImage(picture)) return { ...picture, original: picture, milliseconds: 0 };
  const start = performance.now();
  const name = typeof picture === 'string' ? picture : `the ${picture.length} bytes given`;
  const bytes = typeof picture === 'string' ? await readUserFile('picture', picture) : picture;
  // Twice the network's size leaves the last halving to the resize that it was trained on.
  const leastScale = (size: Size): number => (shrinkFor ? 2 * networkScale(size, shrinkFor) : 1);
  const decoded = await decodeBytes(bytes, { name, maxPixels, leastScale });
  return { ...decoded, milliseconds: performance.now() - start };
}

async function draw(
  picture: Picture,
  options: DecodeOptions & { detections: Detection[]; format: Format },
): Promise<{ data: Uint8Array }> {
  const pixels = await decode(picture, options);
  return { data: await together(() => render(pixels, options.detections, options.format)) };
}

const tasks = { decode, draw };
export type ImageTasks = typeof tasks;

export interface ImageRequest {
  id: number;
  task: keyof ImageTasks;
  picture: Picture;
  options: unknown;
}

parentPort?.on('message', ({ id, task, picture, options }: ImageRequest) => {
  tasks[task](picture, options as never)
    .then((result) => {
      const data = ownMemory(result.data);
      parentPort?.postMessage([id, { result: { ...result, data } }], [data.buffer]);
    })
    .catch((error: unknown) => {
      const failure = toFailure(error, {
        code: 'INVALID_IMAGE',
        message: `Cannot ${task} the picture`,
      });
      parentPort?.postMessage([id, failure]);
    });
});
