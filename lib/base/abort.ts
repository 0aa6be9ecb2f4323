import { HalfboxError } from './errors';

const abortError = (signal: AbortSignal): HalfboxError =>
  new HalfboxError('ABORTED', 'The signal aborted the call.', { cause: signal.reason });

export function throwIfAborted(signal: AbortSignal | undefined): void {
  if (signal?.aborted) throw abortError(signal);
}

/** One listener serves each signal, since Node warns of a leak from the eleventh on. */
const callbacks = new WeakMap<AbortSignal, Set<() => void>>();

/** Returns the function that stops listening. */
export function onAbort(signal: AbortSignal | undefined, callback: () => void): () => void {
  if (!signal) return () => undefined;
  const waiting = callbacks.get(signal) ?? new Set();
  if (!callbacks.has(signal)) {
    callbacks.set(signal, waiting);
    signal.addEventListener('abort', () => waiting.forEach((each) => each()));
  }
  waiting.add(callback);
  return () => waiting.delete(callback);
}

/** Stops waiting when the signal aborts. The work itself goes on. */
export function unlessAborted<T>(work: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  // No shortcut without a signal: that call would overtake earlier ones that have one.
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(abortError(signal!));
    void work.then(resolve, reject).finally(onAbort(signal, abort));
    if (signal?.aborted) abort();
  });
}
