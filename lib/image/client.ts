// Images are decoded and drawn in one worker thread. Merely loading sharp would stall the event loop.
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { throwIfAborted, unlessAborted } from '../base/abort';
import { type Reply, toError } from '../base/reply';
import { Semaphore } from '../base/semaphore';
import { isRawImage } from './pixels';
import type { ImageInput, ImageJobs, ImageRequest } from './worker';

/** sharp works on libuv's pool, of which half stays free for the application's files and DNS. */
const working = new Semaphore(
  Math.max(1, Math.floor((Number(process.env.UV_THREADPOOL_SIZE) || 4) / 2)),
);

class ImageWorker {
  // The application's flags are not ours, and --input-type would stop the worker from starting.
  readonly #worker = new Worker(join(__dirname, 'worker.js'), { execArgv: [] });
  readonly #waiting = new Map<number, (reply: Reply<unknown>) => void>();
  #lastId = 0;

  constructor(onFailure: () => void) {
    this.#worker.on('message', ([id, reply]: [number, Reply<unknown>]) =>
      this.#waiting.get(id)?.(reply),
    );
    this.#worker.on('error', (error) => {
      onFailure();
      const reply = {
        code: 'RUNTIME_ERROR',
        message: `The image decoder failed: ${error.message}`,
      } as const;
      for (const settle of this.#waiting.values()) settle(reply);
    });
  }

  async call(request: Omit<ImageRequest, 'id'>): Promise<unknown> {
    const id = ++this.#lastId;
    const bytes = isRawImage(request.image) ? request.image.data : request.image;
    this.#worker.postMessage(
      { ...request, id },
      typeof bytes === 'string' ? [] : [bytes.buffer as ArrayBuffer],
    );
    this.#worker.ref();
    const reply = await new Promise<Reply<unknown>>((resolve) => this.#waiting.set(id, resolve));
    this.#waiting.delete(id);
    if (this.#waiting.size === 0) this.#worker.unref();
    if ('result' in reply) return reply.result;
    throw toError(reply);
  }
}

let worker: ImageWorker | undefined;

/** The image's bytes move to the worker, so they must be private to the caller. */
export function inImageWorker<Job extends keyof ImageJobs>(
  job: Job,
  image: Promise<ImageInput>,
  options: Parameters<ImageJobs[Job]>[1],
  signal?: AbortSignal,
): ReturnType<ImageJobs[Job]> {
  // It may fail while the call waits its turn.
  image.catch(() => undefined);
  const result = working.use(signal, async () => {
    const request = { job, image: await image, options };
    throwIfAborted(signal);
    return (worker ??= new ImageWorker(() => (worker = undefined))).call(request);
  });
  return unlessAborted(result, signal) as ReturnType<ImageJobs[Job]>;
}
