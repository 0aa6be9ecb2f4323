// A thread that reads, decodes, draws and crops images.
import { parentPort } from 'node:worker_threads';
import { ownMemory, type Reply, toFailure } from '../base/reply';
import type { Crop, Size } from '../base/types';
import { type Geometry, networkScale } from '../geometry/placement';
import { Budget, type Lane, OverBudget } from './budget';
import { cropAll, type Cropping } from './crop';
import { decodeBytes } from './formats';
import { type ImageInput, memoryOf } from './input';
import { type Decoded, isRawImage } from './pixels';
import { IsPipe, NANOSECONDS_PER_FILE_BYTE, readImageFile } from './read-file';
import { type Drawing, render } from './render';

export interface DecodeOptions {
  maxPixels: number;
  /** The network for which a large JPEG may be decoded smaller. */
  shrinkFor?: Geometry;
}

export interface TimedDecoded extends Decoded {
  milliseconds: number;
}

interface Task {
  image: ImageInput;
  /** For messages. */
  name: string;
  budget: Budget;
}

async function decode(
  { image, name, budget }: Task,
  { maxPixels, shrinkFor }: DecodeOptions,
): Promise<TimedDecoded> {
  if (isRawImage(image)) return { ...image, original: image, milliseconds: 0 };
  const start = performance.now();
  if (typeof image !== 'string') budget.expect(image.length * NANOSECONDS_PER_FILE_BYTE);
  const bytes = typeof image === 'string' ? await readImageFile(image, budget) : image;
  // Twice the network's size leaves the last halving to the resize that it was trained on.
  const leastScale = (size: Size): number => (shrinkFor ? 2 * networkScale(size, shrinkFor) : 1);
  const decoded = await decodeBytes(bytes, { name, maxPixels, budget, leastScale });
  return { ...decoded, milliseconds: performance.now() - start };
}

async function draw(task: Task, options: DecodeOptions & Drawing): Promise<{ data: Uint8Array }> {
  return { data: await render(await decode(task, options), options, task.budget) };
}

async function crop(task: Task, options: DecodeOptions & Cropping): Promise<Crop[]> {
  return cropAll(await decode(task, options), options, task.budget);
}

const jobs = { decode, draw, crop };
export type ImageJobs = typeof jobs;

export interface ImageRequest extends Omit<Task, 'budget'> {
  id: number;
  lane: Lane;
  job: keyof ImageJobs;
  options: unknown;
}

/** A job that is put off gives its image back. */
export type Answer = { done: unknown } | { pipe: string } | { tooSlow: ImageInput };

function answer({ id }: ImageRequest, reply: Reply<Answer>, memory: ArrayBuffer[] = []): void {
  parentPort?.postMessage([id, reply], memory);
}

parentPort?.on('message', (request: ImageRequest) => {
  const { job, image, name, lane, options } = request;
  jobs[job]({ image, name, budget: new Budget(name, lane) }, options as never)
    .then((result) => {
      const memory = [result].flat().map((part) => (part.data = ownMemory(part.data)).buffer);
      answer(request, { result: { done: result } }, memory);
    })
    .catch((error: unknown) => {
      const otherwise = { code: 'INVALID_IMAGE', message: `Cannot ${job} the image` } as const;
      if (error instanceof OverBudget)
        answer(request, { result: { tooSlow: image } }, memoryOf(image));
      else if (error instanceof IsPipe) answer(request, { result: { pipe: name } });
      else answer(request, toFailure(error, otherwise));
    });
});
