// What a worker thread answers. An Error would lose its code on the way.
import { codeOf, type ErrorCode, HalfboxError, messageOf } from './errors';

export interface Failure {
  code: ErrorCode;
  message: string;
}

export type Reply<Result> = { result: Result } | Failure;

/** `otherwise` is the code and the start of the message for an error that is not ours. */
export function toFailure(error: unknown, otherwise: Failure): Failure {
  if (error instanceof HalfboxError)
    return { code: codeOf(error) as ErrorCode, message: error.message };
  return { code: otherwise.code, message: `${otherwise.message}: ${messageOf(error)}` };
}

export const toError = ({ code, message }: Failure): HalfboxError =>
  new HalfboxError(code, message);

/** A small Buffer shares Node's pool, which cannot be transferred. */
export function ownMemory(bytes: Uint8Array): Uint8Array<ArrayBuffer> {
  return (
    bytes.byteLength === bytes.buffer.byteLength ? bytes : new Uint8Array(bytes)
  ) as Uint8Array<ArrayBuffer>;
}
