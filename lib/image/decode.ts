// Files are read and decoded in one worker thread. Merely loading sharp would stall the event loop.
import { join } from 'node:path';
import { isUint8Array } from 'node:util/types';
import { Worker } from 'node:worker_threads';
import { throwIfAborted, unlessAborted } from '../abort';
import { copyBytes } from '../copy-bytes';
import { toPath } from '../files';
import { Gate } from '../gate';
import { invalid } from '../validate';
import { type Reply, toError } from '../worker/reply';
import type { DecodeOptions, DecodeRequest, TimedDecoded } from './decode-worker';
import { MAX_PIXELS } from './pixels';

/** sharp works on libuv's pool, of which half stays free for the application's files and DNS. */
const decoding = new Gate(
  Math.max(1, Math.floor((Number(process.env.UV_THREADPOOL_SIZE) || 4) / 2)),
);

class Decoder {
  // The application's flags are not ours, and --input-type would stop the worker from starting.
  readonly #worker = new Worker(join(__dirname, 'decode-worker.js'), { execArgv: [] });
  readonly #waiting = new Map<number, (reply: Reply<TimedDecoded>) => void>();
  #lastId = 0;

  constructor(onFailure: () => void) {
    this.#worker.on('message', ([id, reply]: [number, Reply<TimedDecoded>]) =>
      this.#waiting.get(id)?.(reply),
    );
    this.#worker.on('error', (error) => {
      onFailure();
      const reply = {
        code: 'RUNTIME_ERROR',
        message: `The picture decoder failed: ${error.message}`,
      } as const;
      for (const settle of this.#waiting.values()) settle(reply);
    });
  }

  async decode(file: string | Uint8Array, options: DecodeOptions): Promise<TimedDecoded> {
    const id = ++this.#lastId;
    const transfer = typeof file === 'string' ? [] : [file.buffer as ArrayBuffer];
    this.#worker.postMessage({ id, file, options } satisfies DecodeRequest, transfer);
    this.#worker.ref();
    const reply = await new Promise<Reply<TimedDecoded>>((resolve) =>
      this.#waiting.set(id, resolve),
    );
    this.#waiting.delete(id);
    if (this.#waiting.size === 0) this.#worker.unref();
    if ('result' in reply) return reply.result;
    throw toError(reply);
  }
}

let decoder: Decoder | undefined;

/** An absolute path, or a private copy of the bytes. */
export type ImageFile = Promise<string | Uint8Array>;

export function takeFile(image: unknown): ImageFile {
  if (typeof image === 'string' || image instanceof URL)
    return Promise.resolve(toPath('the image', image));
  if (!isUint8Array(image)) {
    throw invalid(
      'the image',
      'a path, a file URL, a Uint8Array or { data, width, height }',
      image,
    );
  }
  const copy = copyBytes(image);
  // A call that ends early never looks at it.
  copy.catch(() => undefined);
  return copy;
}

/** Gives the upright pixels that OpenCV would, which is what detectors are trained on. */
export function decodeFile(
  file: ImageFile,
  options: DecodeOptions,
  signal?: AbortSignal,
): Promise<TimedDecoded> {
  const decoded = decoding.pass(signal, async () => {
    const source = await file;
    throwIfAborted(signal);
    decoder ??= new Decoder(() => (decoder = undefined));
    return decoder.decode(source, options);
  });
  return unlessAborted(decoded, signal);
}

export async function decodeImage(image: unknown, maxPixels = MAX_PIXELS): Promise<TimedDecoded> {
  return decodeFile(takeFile(image), { maxPixels });
}
