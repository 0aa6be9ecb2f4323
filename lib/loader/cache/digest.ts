// Reads and hashes files in slices, between which the event loop goes on.
import type * as Crypto from 'node:crypto';
import { constants, type FileHandle, open } from 'node:fs/promises';

/** Hashing this much holds up the event loop for a millisecond or two. */
export const SLICE = 2 ** 20;

export type Range = [offset: number, length: number];

/** node:crypto is slow to load, and a program without the cache never needs it. */
export const newHash = (): Crypto.Hash =>
  // eslint-disable-next-line @typescript-eslint/no-require-imports
  (require('node:crypto') as typeof Crypto).createHash('sha256');

export const digestOf = (...parts: Uint8Array[]): string =>
  parts.reduce((hash, part) => hash.update(part), newHash()).digest('hex');

export async function withFile<T>(path: string, use: (file: FileHandle) => Promise<T>): Promise<T> {
  // Opening a pipe would otherwise wait for a writer.
  const file = await open(path, constants.O_RDONLY | constants.O_NONBLOCK);
  return use(file).finally(() => file.close());
}

/** Adds a part of the file to the hash, and puts it into `copy`, if there is one. */
export async function hashRange(
  file: FileHandle,
  [offset, length]: Range,
  hash: Crypto.Hash,
  copy?: Uint8Array,
): Promise<void> {
  const buffer = copy ?? Buffer.allocUnsafe(Math.min(SLICE, length));
  for (let done = 0; done < length;) {
    const [at, wanted] = [copy ? done : 0, Math.min(SLICE, length - done)];
    const { bytesRead } = await file.read(buffer, at, wanted, offset + done);
    if (bytesRead === 0) throw new Error('The file has shrunk.');
    hash.update(buffer.subarray(at, at + bytesRead));
    done += bytesRead;
  }
}

/** Gives nothing unless the file has this size. `copy` suits a single range. */
export function digestOfFile(
  path: string,
  size: number,
  ranges: Range[],
  copy?: Uint8Array,
): Promise<string | undefined> {
  return withFile(path, async (file) => {
    const found = await file.stat();
    if (!found.isFile() || found.size !== size) return undefined;
    const hash = newHash();
    for (const range of ranges) await hashRange(file, range, hash, copy);
    return hash.digest('hex');
  });
}
