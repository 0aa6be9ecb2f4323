// The thread that reads, decodes and draws images.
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
export type ImageInput = string | Uint8Array | Pixels;

export interface DecodeOptions {
  maxPixels: number;
  /** The network for which a large JPEG may be decoded smaller. */
  shrinkFor?: Geometry;
}

export interface TimedDecoded extends Decoded {
  milliseconds: number;
}

async function decode(
  image: ImageInput,
  { maxPixels, shrinkFor }: DecodeOptions,
): Promise<TimedDecoded> {
  if (isRawImage(image)) return { ...image, original: image, milliseconds: 0 };
  const start = performance.now();
  const name = typeof image === 'string' ? image : `the ${image.length} bytes given`;
  const bytes = typeof image === 'string' ? await readUserFile('image', image) : image;
  // Twice the network's size leaves the last halving to the resize that it was trained on.
  const leastScale = (size: Size): number => (shrinkFor ? 2 * networkScale(size, shrinkFor) : 1);
  const decoded = await decodeBytes(bytes, { name, maxPixels, leastScale });
  return { ...decoded, milliseconds: performance.now() - start };
}

async function draw(
  image: ImageInput,
  options: DecodeOptions & { detections: Detection[]; format: Format },
): Promise<{ data: Uint8Array }> {
  const pixels = await decode(image, options);
  return { data: await together(() => render(pixels, options.detections, options.format)) };
}

const jobs = { decode, draw };
export type ImageJobs = typeof jobs;

export interface ImageRequest {
  id: number;
  job: keyof ImageJobs;
  image: ImageInput;
  options: unknown;
}

parentPort?.on('message', ({ id, job, image, options }: ImageRequest) => {
  jobs[job](image, options as never)
    .then((result) => {
      const data = ownMemory(result.data);
      parentPort?.postMessage([id, { result: { ...result, data } }], [data.buffer]);
    })
    .catch((error: unknown) => {
      const failure = toFailure(error, {
        code: 'INVALID_IMAGE',
        message: `Cannot ${job} the image`,
      });
      parentPort?.postMessage([id, failure]);
    });
});
