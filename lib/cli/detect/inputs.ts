// From the command's arguments to files.
import { buffer } from 'node:stream/consumers';
import { HalfboxError } from '../../base/errors';
import { decodeText, isBinary } from '../../base/files';
import { findImages } from '../../image/find-images';
import { type Failed, failed } from './entry';

export const STDIN = '-';

export interface Inputs {
  files: string[];
  /** The image that `-` in `files` stands for. */
  piped?: Uint8Array;
  failures: Failed[];
}

export async function findInputs(paths: readonly string[]): Promise<Inputs> {
  const inputs: Inputs = { files: [], failures: [] };
  const listings: string[][] = [];
  for (const path of paths) {
    try {
      if (path !== STDIN) {
        listings.push(await findImages(path, { videos: true }));
        continue;
      }
      const bytes = await buffer(process.stdin);
      if (isBinary(bytes)) inputs.piped = bytes;
      const listed = isBinary(bytes)
        ? [STDIN]
        : decodeText('list of files on', 'stdin', bytes)
            .split(/[\r\n]/)
            .filter((line) => line.trim());
      if (listed.length === 0)
        throw new HalfboxError(
          'FILE_NOT_FOUND',
          'There is neither an image nor a list of files on stdin.',
        );
      listings.push(listed);
    } catch (error) {
      if (!(error instanceof HalfboxError)) throw error;
      inputs.failures.push(failed(path, error));
    }
  }
  return { ...inputs, files: listings.flat() };
}
