import { isSharedArrayBuffer } from 'node:util/types';
import { isMainThread } from 'node:worker_threads';
import { addon } from './addon';

/** Below this many bytes, a copy costs less than arranging to do without it. */
export const LEAST_LENT_BYTES = 2 ** 15;

/**
 * Two things free even memory that is pinned. Before V8 13, as in Node 22, a `transfer` to another
 * length does. And a worker that is terminated frees the buffers that addons made, before any hook
 * can stop the run.
 */
const PINS_HOLD =
  isMainThread &&
  (!('transfer' in ArrayBuffer.prototype) || parseInt(process.versions.v8, 10) >= 13);

/**
 * Whether another thread can use a caller's memory, whatever the caller does meanwhile. Shared
 * memory can be neither detached nor shrunk. A pin outlasts a transfer, but not shrinking.
 */
export function canLend({ buffer, length }: Uint8Array): boolean {
  if (length < LEAST_LENT_BYTES) return false;
  if (isSharedArrayBuffer(buffer)) return true;
  return PINS_HOLD && addon().canPin && !Reflect.get(buffer, 'resizable');
}
