// Decides whether --draw names a video, and whether that may be written.
import { createReadStream } from 'node:fs';
import { mkdir, stat } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { HalfboxError } from '../../base/errors';
import { identityOf, writing } from '../../base/files';
import { isVideo } from '../../image/find-images';
import { containerOf, VIDEO_SIGNATURE } from '../../video/containers';
import { isVideoInput } from './inputs';

/** An MP4 keeps its comment behind its index, which takes about 10 bytes for each frame. */
const MOST_BEFORE_COMMENT = 32 * 2 ** 20;

const refusal = (path: string, reason: string): HalfboxError =>
  new HalfboxError('FILE_UNWRITABLE', `Cannot write ${path}: ${reason}`);

/** A folder may have a video's name too, if it exists or if all the inputs are images. */
export async function namesVideo(
  path: string | undefined,
  files: readonly string[],
  output: string | undefined,
): Promise<boolean> {
  if (!path || !isVideo(path) || !files.some(isVideoInput)) return false;
  if ((await stat(path).catch(() => undefined))?.isDirectory()) return false;
  containerOf(path);
  if (files.length > 1)
    throw refusal(
      path,
      `it takes one video, but there are ${files.length} inputs. Give --draw a folder.`,
    );
  if (output && resolve(output) === resolve(path)) throw refusal(path, 'it is the --output too.');
  return true;
}

async function isOurs(path: string): Promise<boolean> {
  let previous: Buffer = Buffer.alloc(0);
  for await (const chunk of createReadStream(path, {
    end: MOST_BEFORE_COMMENT,
  }) as AsyncIterable<Buffer>) {
    if (Buffer.concat([previous, chunk]).includes(VIDEO_SIGNATURE)) return true;
    previous = chunk;
  }
  return previous.length === 0;
}

/** An input is never replaced, and someone else's video only on request. */
export async function makeRoomForVideo(
  path: string,
  inputs: ReadonlySet<string | undefined>,
  overwrite: boolean | undefined,
): Promise<void> {
  await writing(path, mkdir(dirname(path), { recursive: true }));
  if (!(await stat(path).catch(() => undefined))?.isFile()) return;
  if (inputs.has(await identityOf(path)))
    throw refusal(path, 'it is an input. Choose another --draw.');
  if (!overwrite && !(await writing(path, isOurs(path))))
    throw refusal(path, 'it exists. Give --overwrite, or another --draw.');
}
