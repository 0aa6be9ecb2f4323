// Reads an image given by its path, and as little as possible of a file that is no image.
import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import { joinBytes } from '../base/copy-bytes';
import { HalfboxError } from '../base/errors';
import { readError, readUserFile } from '../base/files';
import { readPipe } from '../base/read-pipe';
import type { Budget } from './budget';
import { formatOf, SIGNATURE_BYTES, undecodable } from './signatures';

/** Up to this size, a look at the first bytes would cost good files more than it saves on bad ones. */
const SMALL_FILE_BYTES = 8 * 2 ** 20;
/** The most that Node reads at once. */
const MAX_FILE_BYTES = 2 ** 31 - 1;
/** A pipe may never end, and its size shows only once it is in memory. */
const MAX_PIPE_BYTES = 2 ** 29;
export const NANOSECONDS_PER_FILE_BYTE = 10;

/** A pipe may stall, so the caller reads it while it holds no place. No caller of ours sees this. */
export class IsPipe extends Error {}

export async function readImageFile(path: string, budget: Budget): Promise<Uint8Array> {
  const fail = (cause: unknown): never => {
    throw readError('image', path, cause);
  };
  const file = await stat(path).catch(fail);
  if (file.isFIFO()) throw new IsPipe();
  if (file.isCharacterDevice() || file.isBlockDevice())
    throw undecodable(path, 'it is a device, and not an image file.');
  if (file.size > SMALL_FILE_BYTES)
    formatOf(path, await buffer(createReadStream(path, { end: SIGNATURE_BYTES })).catch(fail));
  if (file.size > MAX_FILE_BYTES) {
    const message = `Cannot use ${path}: the file has 2 GiB or more. Shrink or compress it.`;
    throw new HalfboxError('IMAGE_TOO_LARGE', message);
  }
  budget.expect(file.size * NANOSECONDS_PER_FILE_BYTE);
  return readUserFile('image', path);
}

export async function readImagePipe(path: string, signal?: AbortSignal): Promise<Uint8Array> {
  const chunks: Uint8Array[] = [];
  let length = 0;
  for await (const chunk of readPipe('image', path, signal)) {
    chunks.push(chunk);
    if (length < SIGNATURE_BYTES && length + chunk.length >= SIGNATURE_BYTES)
      formatOf(path, Buffer.concat(chunks, SIGNATURE_BYTES));
    length += chunk.length;
    if (length > MAX_PIPE_BYTES) {
      const message = `Cannot use ${path}: the pipe gives over 512 MiB. Save the image as a file.`;
      throw new HalfboxError('IMAGE_TOO_LARGE', message);
    }
  }
  return joinBytes(chunks);
}
