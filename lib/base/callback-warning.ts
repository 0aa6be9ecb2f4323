import { describe } from './invalid';

/** Returns a handler for a callback's failures, which warns of the first and lets the work go on. */
export function warnOnceOfFailure(name: string): (error: unknown) => void {
  let hasWarned = false;
  return (error) => {
    if (hasWarned) return;
    hasWarned = true;
    const message = `${name} failed, and halfbox goes on: ${describe(error)}`;
    process.emitWarning(message, { code: 'HALFBOX_CALLBACK_FAILED' });
  };
}
