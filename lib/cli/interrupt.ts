import { closeSync } from 'node:fs';
import { constants } from 'node:os';
import { HalfboxError } from '../base/errors';
import { printError } from './output';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** npx, `timeout` and shells pass on a signal that the whole process group has had already. */
const ECHO_MS = 1000;

const OUTPUT_FAILURES = ['FILE_UNWRITABLE', 'FFMPEG_UNAVAILABLE'];

/** A signal aborts the work, which can then close its output. A later one ends the process. */
export async function interruptibly<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const controller = new AbortController();
  const stopListening = (): void => SIGNALS.forEach((name) => process.off(name, interrupt));
  function interrupt(name: NodeJS.Signals): void {
    controller.abort(name);
    setTimeout(stopListening, ECHO_MS).unref();
  }
  for (const name of SIGNALS) process.on(name, interrupt);
  const { signal } = controller;
  let result!: T;
  try {
    result = await work(signal);
  } catch (error) {
    if (!signal.aborted) throw error;
    // Closing the output may fail too, which must not pass for the interruption.
    if (error instanceof HalfboxError && OUTPUT_FAILURES.includes(error.code)) printError(error);
  }
  // As it exits, Node restores the terminal's settings, and aborts if the terminal has gone.
  if (signal.reason === 'SIGHUP') [0, 1, 2].forEach((descriptor) => closeSync(descriptor));
  if (signal.aborted) process.exit(128 + constants.signals[signal.reason as NodeJS.Signals]);
  stopListening();
  return result;
}
