import { constants } from 'node:os';

/** Ctrl-C or SIGTERM aborts the work, which can then close its output. A second one ends the process. */
export async function interruptibly(work: (signal: AbortSignal) => Promise<void>): Promise<void> {
  const controller = new AbortController();
  for (const name of ['SIGINT', 'SIGTERM'] as const)
    process.once(name, () => controller.abort(name));
  const { signal } = controller;
  try {
    await work(signal);
  } catch (error) {
    if (!signal.aborted) throw error;
  }
  if (signal.aborted) process.exit(128 + constants.signals[signal.reason as 'SIGINT' | 'SIGTERM']);
}
