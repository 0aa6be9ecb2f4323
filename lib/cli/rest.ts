import { setTimeout } from 'node:timers/promises';

const SPINNING_MS = 100;

/** A session's threads spin after its run, and would take the cores from the next one timed. */
export const letThreadsRest = (): Promise<void> => setTimeout(SPINNING_MS);
