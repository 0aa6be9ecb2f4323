// Each video has a thread that tends its ffmpeg. A busy event loop then cannot hold back a live
// source, and neither starting a process nor moving frames holds up the event loop.
import { join } from 'node:path';
import { parentPort, Worker } from 'node:worker_threads';
import { HalfboxError } from '../base/errors';
import { type Reply, toError, toFailure } from '../base/reply';

type Methods = Record<string, (argument: never) => Promise<unknown>>;
type Request = [id: number, method: string, argument: unknown];

/** Left alone, each thread's space for new objects would grow to 48 MB over the first minutes. */
const resourceLimits = { maxYoungGenerationSizeMb: 6 };

/** The id of a message that answers no call. */
const NOTICE = 0;

/** Bytes under `data` move to the other thread, so they must have their memory to themselves. */
function memoryOf(value: unknown): ArrayBuffer[] {
  const data = (value as { data?: Uint8Array } | undefined)?.data;
  return data ? [data.buffer as ArrayBuffer] : [];
}

/** It keeps the process alive only during a call, and until it has terminated. */
export class VideoThread<Served extends Methods, Notice = never> {
  readonly #worker: Worker;
  readonly #waiting = new Map<number, (reply: Reply<unknown>) => void>();
  #lastId = NOTICE;
  #ending: Reply<never> | undefined;
  #isTerminating = false;

  constructor(script: string, workerData: unknown, onNotice?: (notice: Notice) => void) {
    // The application's flags are not ours, and --input-type would stop the worker from starting.
    this.#worker = new Worker(join(__dirname, script), {
      workerData,
      execArgv: [],
      resourceLimits,
    });
    this.#worker.on('message', ([id, message]: [number, unknown]) => {
      if (id === NOTICE) onNotice?.(message as Notice);
      else this.#waiting.get(id)?.(message as Reply<unknown>);
    });
    this.#worker.on('error', ({ message }) => this.#end(message));
    this.#worker.on('exit', () => this.#end('it has ended'));
    this.#worker.unref();
  }

  #end(reason: string): void {
    this.#ending ??= { code: 'RUNTIME_ERROR', message: `The thread of a video failed: ${reason}` };
    for (const settle of this.#waiting.values()) settle(this.#ending);
  }

  async call<Name extends keyof Served & string>(
    method: Name,
    ...[argument]: Parameters<Served[Name]>
  ): Promise<Awaited<ReturnType<Served[Name]>>> {
    const id = ++this.#lastId;
    this.#worker.postMessage([id, method, argument] satisfies Request, memoryOf(argument));
    this.#worker.ref();
    const reply =
      this.#ending ??
      (await new Promise<Reply<unknown>>((settle) => this.#waiting.set(id, settle)));
    this.#waiting.delete(id);
    if (this.#waiting.size === 0 && !this.#isTerminating) this.#worker.unref();
    if ('result' in reply) return reply.result as Awaited<ReturnType<Served[Name]>>;
    throw toError(reply);
  }

  async terminate(): Promise<void> {
    this.#isTerminating = true;
    await this.#worker.terminate();
  }
}

/** For the thread itself. */
export function serve(methods: Methods): void {
  const port = parentPort;
  if (!port) throw new HalfboxError('RUNTIME_ERROR', 'This file runs only as a worker thread.');
  port.on('message', ([id, method, argument]: Request) => {
    methods[method]!(argument as never).then(
      (result) => port.postMessage([id, { result }], memoryOf(result)),
      (error: unknown) =>
        port.postMessage([
          id,
          toFailure(error, { code: 'RUNTIME_ERROR', message: 'A video failed' }),
        ]),
    );
  });
}

export function notify(notice: unknown): void {
  parentPort?.postMessage([NOTICE, notice]);
}
