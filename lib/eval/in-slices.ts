// Long work on the main thread, as generators that yield wherever it may pause.
import { setImmediate } from 'node:timers/promises';
import { throwIfAborted } from '../base/abort';

export type Sliced<Result> = Generator<void, Result, void>;

const SLICE_MS = 10;
/** How many cheap steps lie between two chances to pause. */
export const STEPS = 4096;

export async function inSlices<Result>(
  work: Sliced<Result>,
  signal?: AbortSignal,
): Promise<Result> {
  for (let start = performance.now(); ;) {
    throwIfAborted(signal);
    const step = work.next();
    if (step.done) return step.value;
    if (performance.now() - start < SLICE_MS) continue;
    await setImmediate();
    start = performance.now();
  }
}

/** The indices by falling score, and in their own order among equals. A merge sort can pause. */
export function* orderByScore(
  scores: readonly number[],
  start = 0,
  end = scores.length,
): Sliced<Uint32Array> {
  yield;
  if (end - start <= STEPS) {
    const order = Uint32Array.from({ length: end - start }, (_, i) => start + i);
    return order.sort((a, b) => scores[b]! - scores[a]! || a - b);
  }
  const middle = (start + end) >>> 1;
  const left = yield* orderByScore(scores, start, middle);
  const right = yield* orderByScore(scores, middle, end);
  const order = new Uint32Array(end - start);
  for (let i = 0, l = 0, r = 0; i < order.length; i++) {
    const isLeft =
      r === right.length || (l < left.length && scores[left[l]!]! >= scores[right[r]!]!);
    order[i] = isLeft ? left[l++]! : right[r++]!;
    if (i % STEPS === 0) yield;
  }
  return order;
}
