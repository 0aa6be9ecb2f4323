// What `-` stands for: one image, or a list of files.
import { existsSync } from 'node:fs';
import { HalfboxError } from '../../base/errors';
import { decodeText } from '../../base/files';
import { holdsSeveralImages } from './several-images';

function checkOneImage(bytes: Buffer): Buffer {
  if (!holdsSeveralImages(bytes)) return bytes;
  throw new HalfboxError(
    'INVALID_IMAGE',
    'There are several images on stdin, which takes only one. Give their files by name, or save the stream as a video, such as frames.mjpeg.',
  );
}

/** It looks each time the bytes have doubled, since a camera's stream never ends. */
async function readAll(): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let [length, checked] = [0, 0];
  for await (const chunk of process.stdin as AsyncIterable<Buffer>) {
    chunks.push(chunk);
    length += chunk.length;
    if (length >= 2 * checked) checked = checkOneImage(Buffer.concat(chunks)).length;
  }
  return checkOneImage(Buffer.concat(chunks));
}

/** Every image format has control bytes near its start. `find -print0` has only lone NULs. */
// eslint-disable-next-line no-control-regex -- they are what is sought
const BINARY = /^\xff\xd8|[\x01-\x08\x0e-\x1f]|\0\0|^\0/;
const UTF16_MARK = /^(\xff\xfe|\xfe\xff)/;

/** Windows quotes the paths that it copies. Spaces and quotes stay where a file has them. */
const toName = (line: string): string => {
  const bare = line.trim().replace(/^"(.*)"$/, '$1');
  return bare === line || existsSync(line) ? line : bare;
};

export async function readStdin(): Promise<Uint8Array | string[]> {
  const bytes = await readAll();
  const head = bytes.toString('latin1', 0, 256);
  const isUtf16 = UTF16_MARK.test(head);
  if (!isUtf16 && BINARY.test(head)) return bytes;
  // A name that is not UTF-8 fails by itself, as it does in a folder.
  const text = isUtf16
    ? decodeText('list of files on', 'stdin', bytes)
    : new TextDecoder().decode(bytes);
  const names = text.split(text.endsWith('\0') ? '\0' : /[\r\n]/).filter((line) => line.trim());
  if (names.length > 0) return names.map(toName);
  throw new HalfboxError(
    'FILE_NOT_FOUND',
    'There is neither an image nor a list of files on stdin.',
  );
}
