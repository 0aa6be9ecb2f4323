import { setImmediate } from 'node:timers/promises';
import { throwIfAborted } from './abort';
import { HalfboxError } from './errors';
import { checkAttached } from './typed-arrays';

const AT_ONCE = 8 * 2 ** 20;
const SLICE = 2 * 2 ** 20;

function allocate(length: number): Uint8Array {
  try {
    return new Uint8Array(length);
  } catch (cause) {
    throw new HalfboxError('OUT_OF_MEMORY', `There is no memory for ${length} bytes.`, { cause });
  }
}

/** The first 8 MiB are copied before this returns, and the rest between turns of the event loop. */
export async function copyBytes(source: Uint8Array, signal?: AbortSignal): Promise<Uint8Array> {
  checkAttached('the bytes', source);
  const copy = allocate(source.length);
  copy.set(source.subarray(0, Math.min(AT_ONCE, copy.length)));
  for (let start = AT_ONCE; start < copy.length; start += SLICE) {
    await setImmediate();
    throwIfAborted(signal);
    checkAttached('the bytes', source, copy.length);
    copy.set(source.subarray(start, Math.min(start + SLICE, copy.length)), start);
  }
  return copy;
}

/** As Buffer.concat, between turns of the event loop, and into memory that can be transferred. */
export async function joinBytes(chunks: readonly Uint8Array[]): Promise<Uint8Array> {
  const whole = allocate(chunks.reduce((sum, { length }) => sum + length, 0));
  let end = 0;
  for (const chunk of chunks) {
    if ((end % SLICE) + chunk.length >= SLICE) await setImmediate();
    whole.set(chunk, end);
    end += chunk.length;
  }
  return whole;
}
