import { setImmediate } from 'node:timers/promises';
import { invalid } from './invalid';

const AT_ONCE = 8 * 2 ** 20;
const SLICE = 2 * 2 ** 20;

/** The first 8 MiB are copied before this returns, and the rest between turns of the event loop. */
export async function copyBytes(source: Uint8Array): Promise<Uint8Array> {
  const copy = new Uint8Array(source.length);
  copy.set(source.subarray(0, AT_ONCE));
  for (let start = AT_ONCE; start < copy.length; start += SLICE) {
    await setImmediate();
    if (source.length < copy.length)
      throw invalid('the bytes', 'left in place until the call settles', source);
    copy.set(source.subarray(start, Math.min(start + SLICE, copy.length)), start);
  }
  return copy;
}
