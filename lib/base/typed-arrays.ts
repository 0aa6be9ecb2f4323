/** Unlike instanceof, this also works for arrays from another realm, such as a test runner's. */
export function arrayKind(value: unknown): string | undefined {
  return ArrayBuffer.isView(value) ? (value as Uint8Array)[Symbol.toStringTag] : undefined;
}

export function bytesOf(view: ArrayBufferView): Uint8Array {
  // A detached buffer has no length, and refuses new views.
  if (view.byteLength === 0) return new Uint8Array(0);
  return new Uint8Array(view.buffer, view.byteOffset, view.byteLength);
}
