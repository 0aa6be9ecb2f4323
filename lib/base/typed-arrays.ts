import { HalfboxError } from './errors';

/** Unlike instanceof, this also works for arrays from another realm, such as a test runner's. */
export function arrayKind(value: unknown): string | undefined {
  return ArrayBuffer.isView(value) ? (value as Uint8Array)[Symbol.toStringTag] : undefined;
}

export function bytesOf(view: ArrayBufferView): Uint8Array {
  // A detached buffer has no length, and refuses new views.
  if (view.byteLength === 0) return new Uint8Array(0);
  return new Uint8Array(view.buffer, view.byteOffset, view.byteLength);
}

/** An array whose memory is gone looks empty, but its methods throw. */
function isAttached(array: Uint8Array | Uint8ClampedArray): boolean {
  try {
    array.at(0);
    return true;
  } catch {
    return false;
  }
}

/** Refuses an array that has lost its memory, or has become shorter than `length`. */
export function checkAttached(
  name: string,
  array: Uint8Array | Uint8ClampedArray,
  length = 0,
): void {
  if (isAttached(array) && array.length >= length) return;
  throw new HalfboxError(
    'INVALID_ARGUMENT',
    `The buffer of ${name} has been detached by a transfer, or has shrunk. ` +
      'Leave it in place until the call settles, or pass a copy.',
  );
}
