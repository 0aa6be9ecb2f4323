import { onAbort, throwIfAborted } from './abort';

/**
 * Works on up to `window` items at once, and yields each result as soon as the earlier ones are
 * out, even while the source has no next item. A failure of the source comes after the results of
 * the items that it gave. Leaving the loop aborts the work, and closes the source.
 */
export async function* mapInOrder<Item, Result>(
  source: Iterable<Item | PromiseLike<Item>> | AsyncIterable<Item>,
  window: number,
  work: (item: Item, index: number, signal: AbortSignal) => Promise<Result>,
  signal?: AbortSignal,
): AsyncGenerator<Result, void, undefined> {
  const stop = new AbortController();
  const started: Promise<Result>[] = [];
  let wakeReader = (): void => undefined;
  let wakeLoop = (): void => undefined;
  let [isPulling, isRead] = [true, false];

  async function read(): Promise<void> {
    let index = 0;
    for await (const item of source) {
      if (stop.signal.aborted) return;
      isPulling = false;
      const result = work(item, index++, stop.signal);
      result.catch(() => undefined);
      started.push(result);
      wakeLoop();
      if (started.length >= window) await new Promise<void>((resolve) => (wakeReader = resolve));
      if (stop.signal.aborted) return;
      isPulling = true;
    }
  }

  throwIfAborted(signal);
  const stopListening = onAbort(signal, () => {
    stop.abort(signal?.reason);
    wakeLoop();
  });
  const reading = read().finally(() => {
    isRead = true;
    wakeLoop();
  });
  const closed = reading.catch(() => undefined);
  try {
    while (started[0] || !isRead) {
      throwIfAborted(signal);
      if (!started[0]) {
        await new Promise<void>((resolve) => (wakeLoop = resolve));
        continue;
      }
      const result = await started[0];
      void started.shift();
      wakeReader();
      yield result;
    }
    throwIfAborted(signal);
    await reading;
  } finally {
    stopListening();
    stop.abort();
    wakeReader();
    // A source that waits for its next item cannot be closed before that comes, which may be never.
    await Promise.allSettled([...started, isPulling || closed]);
  }
}
