// Images are decoded and drawn in worker threads. Merely loading sharp would stall the event loop.
// Each lane has its own thread and its own places, so a slow image never keeps a quick one waiting.
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { unlessAborted } from '../base/abort';
import { type Reply, toError } from '../base/reply';
import { Semaphore } from '../base/semaphore';
import type { Lane } from './budget';
import { memoryOf } from './input';
import type { Answer, ImageRequest } from './worker';

type Request = Omit<ImageRequest, 'id'>;

/** sharp works on libuv's pool, which the application needs too, for its files and DNS. */
const HALF_OF_POOL = Math.max(1, Math.floor((Number(process.env.UV_THREADPOOL_SIZE) || 4) / 2));
const inEachLane = new Semaphore(HALF_OF_POOL);
const inBothLanes = new Semaphore(HALF_OF_POOL + 1);

class ImageWorker {
  // The application's flags are not ours, and --input-type would stop the worker from starting.
  readonly #worker = new Worker(join(__dirname, 'worker.js'), { execArgv: [] });
  readonly #waiting = new Map<number, (reply: Reply<Answer>) => void>();
  #lastId = 0;

  constructor(onFailure: () => void) {
    this.#worker.on('message', ([id, reply]: [number, Reply<Answer>]) =>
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

  async call(request: Request): Promise<Answer> {
    const id = ++this.#lastId;
    this.#worker.postMessage({ ...request, id }, memoryOf(request.image));
    this.#worker.ref();
    const reply = await new Promise<Reply<Answer>>((resolve) => this.#waiting.set(id, resolve));
    this.#waiting.delete(id);
    if (this.#waiting.size === 0) this.#worker.unref();
    if ('result' in reply) return reply.result;
    throw toError(reply);
  }
}

const workers: Partial<Record<Lane, ImageWorker>> = {};

/** An aborted job that has begun keeps its place until it ends, as it still has a thread. */
export function inLane(request: Request, signal: AbortSignal | undefined): Promise<Answer> {
  const { lane } = request;
  const call = (): Promise<Answer> =>
    (workers[lane] ??= new ImageWorker(() => delete workers[lane])).call(request);
  const answer = inEachLane.lane(lane).use(signal, () => inBothLanes.use(signal, call));
  return unlessAborted(answer, signal);
}
