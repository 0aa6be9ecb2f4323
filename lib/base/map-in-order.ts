import { onAbort, throwIfAborted } from './abort';

/** Lets a source be told to close while it waits for an item, and tells it only once. */
function closable<Item>(
  source: AsyncIterable<Item>,
): Required<Pick<AsyncIterator<Item>, 'return'>> & AsyncIterable<Item> {
  const iterator = source[Symbol.asyncIterator]();
  let closing: Promise<IteratorResult<Item>> | undefined;
  const end = async (): Promise<IteratorResult<Item>> =>
    (await iterator.return?.()) ?? { done: true, value: undefined };
  const close = (): Promise<IteratorResult<Item>> => (closing ??= end());
  return {
    return: close,
    [Symbol.asyncIterator]: () => ({ next: () => iterator.next(), return: close }),
  };
}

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
  let slowSource: ReturnType<typeof closable<Item>> | undefined;

  async function read(): Promise<void> {
    let index = 0;
    if (Symbol.asyncIterator in source) slowSource = closable(source);
    for await (const item of slowSource ?? source) {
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
    // A generator that waits for its next item does not close before that comes, which may be never.
    if (isPulling && !isRead) slowSource?.return().catch(() => undefined);
    await Promise.allSettled([...started, isPulling || closed]);
  }
}
