import { readFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { codeOf, HalfboxError, messageOf } from './errors';
import { invalid } from './validate';

/** The absolute path of a path or a file URL. */
export function toPath(what: string, location: string | URL): string {
  if (typeof location === 'string' && !/^([a-z][a-z\d+.-]+:\/\/|hf:|data:)/i.test(location)) {
    return resolve(location);
  }
  try {
    return fileURLToPath(location);
  } catch {
    throw invalid(what, 'a local file, as nothing is downloaded', String(location));
  }
}

export function readError(what: string, path: string, cause: unknown): HalfboxError {
  return codeOf(cause) === 'ENOENT'
    ? new HalfboxError('FILE_NOT_FOUND', `There is no ${what} at ${path}`, { cause })
    : new HalfboxError('FILE_UNREADABLE', `Cannot read the ${what} ${path}: ${messageOf(cause)}`, {
        cause,
      });
}

export async function readUserFile(what: string, path: string): Promise<Uint8Array> {
  try {
    return await readFile(path);
  } catch (cause) {
    throw readError(what, path, cause);
  }
}

/** Drops a byte order mark. */
export function decodeText(what: string, path: string, bytes: Uint8Array): string {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch (cause) {
    const message = `The ${what} ${path} is not UTF-8 text. Save it with that encoding.`;
    throw new HalfboxError('FILE_UNREADABLE', message, { cause });
  }
}
