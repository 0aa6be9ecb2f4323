// From the command's arguments to files.
import { HalfboxError } from '../../base/errors';
import { withoutSecrets } from '../../base/secrets';
import { findImages, isImage, isVideo } from '../../image/find-images';
import { isCameraOrUrl, isUrl } from '../../video/source';
import { type Failed, failed } from './entry';
import { readStdin } from './stdin';

export const STDIN = '-';

export const isVideoInput = (file: string): boolean =>
  isVideo(file) || (isCameraOrUrl(file) && !isImage(file));

export interface Inputs {
  /** As they are shown, so a URL is without its password. */
  files: string[];
  /** The same inputs as they were given. */
  locations: string[];
  /** The image that `-` in `files` stands for. */
  piped?: Uint8Array;
  failures: Failed[];
}

export async function findInputs(paths: readonly string[]): Promise<Inputs> {
  const inputs: Inputs = { files: [], locations: [], failures: [] };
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
  const locations = listings.flat();
  const files = locations.map((each) =>
    isUrl(each) && isCameraOrUrl(each) ? withoutSecrets(each) : each,
  );
  return { ...inputs, files, locations };
}
