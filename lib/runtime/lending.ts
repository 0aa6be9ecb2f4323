import { isSharedArrayBuffer } from 'node:util/types';
import { addon } from './addon';

/** Below this many bytes, a copy costs less than arranging to do without it. */
export const LEAST_LENT_BYTES = 2 ** 15;

/** Before V8 13, as in Node 22, a `transfer` to another length frees even memory that is pinned. */
const TRANSFER_REALLOCATES =
  'transfer' in ArrayBuffer.prototype && parseInt(process.versions.v8, 10) < 13;

/**
 * Whether another thread can use a caller's memory, whatever the caller does meanwhile. Shared
 * memory can be neither detached nor shrunk. A pin outlasts a transfer, but not shrinking.
 */
export function canLend({ buffer, length }: Uint8Array): boolean {
  if (length < LEAST_LENT_BYTES) return false;
  if (isSharedArrayBuffer(buffer)) return true;
  return addon().canPin && !TRANSFER_REALLOCATES && !Reflect.get(buffer, 'resizable');
}
