import { setImmediate } from 'node:timers/promises';
import { throwIfAborted } from './abort';

const TURN_MS = 4;

/** Visits each item, and lets the event loop run every few milliseconds. An abort stops it there. */
export async function inTurns<T>(
  items: Iterable<T>,
  signal: AbortSignal | undefined,
  visit: (item: T) => void,
): Promise<void> {
  let turnEnd = performance.now() + TURN_MS;
  for (const item of items) {
    visit(item);
    if (performance.now() < turnEnd) continue;
    await setImmediate();
    throwIfAborted(signal);
    turnEnd = performance.now() + TURN_MS;
  }
}
