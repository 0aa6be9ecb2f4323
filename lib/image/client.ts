// Takes a job through the lanes until it is done.
import { unlessAborted } from '../base/abort';
import { Semaphore } from '../base/semaphore';
import type { Lane } from './budget';
import { type ImageInput, nameOf } from './input';
import { inLane } from './lanes';
import { readImagePipe } from './read-file';
import type { Answer, ImageJobs } from './worker';

type Options<Job extends keyof ImageJobs> = Parameters<ImageJobs[Job]>[1];
type Result<Job extends keyof ImageJobs> = Awaited<ReturnType<ImageJobs[Job]>>;

export interface Turn {
  signal?: AbortSignal | undefined;
  /** Limits the results that are in memory. One is held from the reading until `use` settles. */
  places: Semaphore;
}

/** The image's bytes move to the worker, so they must be private to the caller. */
export async function withImageResult<Job extends keyof ImageJobs, T>(
  job: Job,
  source: Promise<ImageInput>,
  options: Options<Job>,
  { signal, places }: Turn,
  use: (result: Result<Job>) => T | Promise<T>,
): Promise<T> {
  let image = await unlessAborted(source, signal);
  let lane: Lane = 'quick';
  const name = nameOf(image);
  for (;;) {
    const request = { job, image, name, lane, options };
    const outcome: Exclude<Answer, { done: unknown }> | { used: T } = await places
      .lane(lane)
      .use(signal, async () => {
        const answer = await inLane(request, signal);
        return 'done' in answer ? { used: await use(answer.done as Result<Job>) } : answer;
      });
    if ('used' in outcome) return outcome.used;
    if ('pipe' in outcome) image = await readImagePipe(outcome.pipe, signal);
    else [image, lane] = [outcome.tooSlow, 'slow'];
  }
}

const UNLIMITED = new Semaphore(Infinity);

/** The same for a caller that keeps the result. */
export const inImageWorker = <Job extends keyof ImageJobs>(
  job: Job,
  source: Promise<ImageInput>,
  options: Options<Job>,
): Promise<Result<Job>> =>
  withImageResult(job, source, options, { places: UNLIMITED }, (result) => result);
