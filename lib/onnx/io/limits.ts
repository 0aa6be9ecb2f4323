import { HalfboxError } from '../../base/errors';

/** Protobuf's own limit, for a file and for a model with its weights inside. */
export const MAX_MODEL_BYTES = 2 ** 31 - 1;
/** For weights from other files. It is half as much, since precision: 'fp32' may double them. */
export const MAX_INLINED_BYTES = 2 ** 30 - 1;
/** The runtime's parser gives up a little further down. */
export const MAX_NESTING = 30;
/** A large detector has a few thousand. */
export const MAX_NODES = 250_000;

export function pastLimit(what: string, limit: number): HalfboxError {
  const message = `The model ${what}. The limit is ${limit.toLocaleString('en-US')}.`;
  return new HalfboxError('MODEL_TOO_LARGE', message);
}

export function checkModelSize(bytes: number): void {
  if (bytes <= MAX_MODEL_BYTES) return;
  throw pastLimit(`takes ${bytes.toLocaleString('en-US')} bytes in one file`, MAX_MODEL_BYTES);
}
