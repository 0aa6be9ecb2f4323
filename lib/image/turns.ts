// libvips keeps one error message for all threads, so only a job that runs alone can trust it.
const running = new Set<Promise<unknown>>();
let exclusive: Promise<unknown> = Promise.resolve();

export function together<T>(work: () => Promise<T>): Promise<T> {
  const result = exclusive.then(work);
  const settled = result.catch(() => undefined).finally(() => running.delete(settled));
  running.add(settled);
  return result;
}

export function alone<T>(work: () => Promise<T>): Promise<T> {
  const result = Promise.all([exclusive, ...running]).then(work);
  // Without its result, which must not stay in memory.
  exclusive = Promise.allSettled([result]).then(() => undefined);
  return result;
}
