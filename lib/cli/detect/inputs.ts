// From the command's arguments to files.
import { HalfboxError } from '../../base/errors';
import { findImages } from '../../image/find-images';
import { type Failed, failed } from './entry';
import { readStdin } from './stdin';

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
      const piped = await readStdin();
      if (!Array.isArray(piped)) inputs.piped = piped;
      listings.push(Array.isArray(piped) ? piped : [STDIN]);
    } catch (error) {
      if (!(error instanceof HalfboxError)) throw error;
      inputs.failures.push(failed(path, error));
    }
  }
  return { ...inputs, files: listings.flat() };
}
