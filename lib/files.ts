import { randomUUID } from 'node:crypto';
import { readFile, realpath, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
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
    throw invalid(what, 'a local file, as no URL is fetched', String(location));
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

/** A failed write leaves an earlier file of that name whole. */
export async function writeWhole(path: string, bytes: Uint8Array): Promise<void> {
  const target = await realpath(path).catch(() => path);
  const draft = join(dirname(target), `.${randomUUID()}.tmp`);
  try {
    await writeFile(draft, bytes, { flag: 'wx' });
    await rename(draft, target);
  } catch (cause) {
    await rm(draft, { force: true }).catch(() => undefined);
    const reason = messageOf(cause).split(', ')[0];
    throw new HalfboxError('FILE_UNWRITABLE', `Cannot write ${path}: ${reason}`, { cause });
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
