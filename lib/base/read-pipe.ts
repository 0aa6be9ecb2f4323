// fs would wait for a pipe on one of libuv's threads, which no abort can free. A socket needs none.
import { constants, open } from 'node:fs';
import type * as Net from 'node:net';
import { promisify } from 'node:util';
import { onAbort, throwIfAborted } from './abort';
import { readError } from './files';

/** Yields what a FIFO delivers, and closes it on an abort or when the caller stops reading. */
export async function* readPipe(
  what: string,
  path: string,
  signal?: AbortSignal,
): AsyncGenerator<Uint8Array> {
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- it is slow to load, and rarely needed
  const { Socket } = require('node:net') as typeof Net;
  let stopListening: (() => void) | undefined;
  try {
    const fd = await promisify(open)(path, constants.O_RDONLY | constants.O_NONBLOCK);
    const pipe = new Socket({ fd, readable: true, writable: false });
    stopListening = onAbort(signal, () => pipe.destroy());
    if (signal?.aborted) pipe.destroy();
    yield* pipe;
  } catch (cause) {
    throwIfAborted(signal);
    throw readError(what, path, cause);
  } finally {
    stopListening?.();
  }
  throwIfAborted(signal);
}
