import { readFile, stat } from 'node:fs/promises';
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { codeOf, type ErrorCode, HalfboxError, messageOf } from './errors';
import { describe, invalid } from './invalid';
import { withoutSecrets } from './secrets';

/** Windows allows the longest. */
const MAX_PATH_LENGTH = 32767;
const MAX_SHOWN_LENGTH = 1024;
/** A null character, or the start of a JPEG, PNG, WebP or GIF file in base64. */
const CONTENTS = /\0|[\\/](9j[\\/]|iVBORw0KGgo|UklGR|R0lGOD)[\w+\\/=\s-]{20}/;
const PASS_BYTES =
  "A string is taken for a path, so pass a file's contents as bytes, " +
  "such as Buffer.from(text, 'base64').";

/** Gives no cause, which would hold the whole text. */
function notAPath(code: ErrorCode, what: string, text: string): HalfboxError {
  return new HalfboxError(code, `Cannot read ${what} at ${describe(text)}. ${PASS_BYTES}`);
}

/** The absolute path of a path or a file URL. */
export function toPath(what: string, location: string | URL): string {
  const text = String(location);
  if (/^data:/i.test(text)) {
    const bytes = "Buffer.from(url.split(',')[1], 'base64')";
    throw invalid(what, `a local file or bytes, which a data: URL gives by ${bytes}`, text);
  }
  if (text.length > MAX_PATH_LENGTH) throw notAPath('FILE_UNREADABLE', what, text);
  if (typeof location === 'string' && !/^([a-z][a-z\d+.-]+:\/\/|hf:)/i.test(location)) {
    return resolve(location);
  }
  try {
    return fileURLToPath(location);
  } catch {
    throw invalid(what, 'a local file, as no URL is fetched', withoutSecrets(text));
  }
}

/** Node lists a name that is not UTF-8 with U+FFFD for each stray byte, and then cannot open it. */
export const hasLostBytes = (name: string): boolean => name.includes('\ufffd');

export function readError(what: string, path: string, cause: unknown): HalfboxError {
  const isMissing = codeOf(cause) === 'ENOENT';
  const code = isMissing ? 'FILE_NOT_FOUND' : 'FILE_UNREADABLE';
  if (codeOf(cause) === 'ENAMETOOLONG' || path.length > MAX_SHOWN_LENGTH || CONTENTS.test(path))
    return notAPath(code, `the ${what}`, path);
  if (isMissing && hasLostBytes(path)) {
    const message = `Cannot read ${path}: its name is not UTF-8. Rename it, for example with convmv.`;
    return new HalfboxError('FILE_UNREADABLE', message, { cause });
  }
  const message = isMissing
    ? `There is no ${what} at ${path}`
    : `Cannot read the ${what} ${path}: ${messageOf(cause)}`;
  return new HalfboxError(code, message, { cause });
}

export async function readUserFile(what: string, path: string): Promise<Uint8Array> {
  try {
    return await readFile(path);
  } catch (cause) {
    throw readError(what, path, cause);
  }
}

function writeError(path: string, cause: unknown): HalfboxError {
  const reason = messageOf(cause).split(', ')[0];
  return new HalfboxError('FILE_UNWRITABLE', `Cannot write ${path}: ${reason}`, { cause });
}

export function writing<T>(path: string, work: Promise<T>): Promise<T> {
  return work.catch((cause: unknown) => {
    throw writeError(path, cause);
  });
}

/** The same for every path to one file, through links or another case. Absent if there is none. */
export async function identityOf(path: string): Promise<string | undefined> {
  const found = await stat(path, { bigint: true }).catch(() => undefined);
  return found && `${found.dev}:${found.ino}`;
}

/** Drops a byte order mark. */
export function decodeText(what: string, path: string, bytes: Uint8Array): string {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch (cause) {
    const fault =
      codeOf(cause) === 'ERR_STRING_TOO_LONG'
        ? 'is over 512 MB. Split it.'
        : 'is not UTF-8 text. Save it with that encoding.';
    const message = `The ${what} ${path} ${fault}`;
    throw new HalfboxError('FILE_UNREADABLE', message, { cause });
  }
}

export async function readTextFile(what: string, path: string): Promise<string> {
  return decodeText(what, path, await readUserFile(what, path));
}

/** The first bytes of every image format are no UTF-8, or have a control character. */
export function isBinary(bytes: Uint8Array): boolean {
  return /[^\P{Cc}\t\r\n]|\ufffd/u.test(
    new TextDecoder().decode(bytes.subarray(0, 64), { stream: true }),
  );
}
