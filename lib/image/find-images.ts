// From a file, a folder or a pattern to the files that it stands for.
import { readdir, stat } from 'node:fs/promises';
import { isAbsolute, join, sep } from 'node:path';
import { glob, isDynamicPattern } from 'tinyglobby';
import { HalfboxError } from '../base/errors';
import { readError } from '../base/files';

// HEIC cannot be decoded, but a photo that is skipped in silence is worse than an error.
const IMAGE = /\.(jpe?g|jfif|png|webp|avif|tiff?|gif|bmp|hei[cf])$/i;
const VIDEO =
  /\.(mp4|m4v|mov|mkv|webm|avi|wmv|flv|mpe?g|m2?ts|ts|3gp|ogv|mxf|y4m|mjpe?g|h26[45]|hevc)$/i;

export const isVideo = (path: string): boolean => VIDEO.test(path);
export const byName = new Intl.Collator('en', { numeric: true }).compare;

export interface Search {
  videos?: boolean;
  subfolders?: boolean;
}

/** Without hidden files, which include the "._photo.jpg" that macOS leaves beside each photo. */
export async function filesIn(folder: string, subfolders = false): Promise<string[]> {
  const entries = await readdir(folder, { withFileTypes: true }).catch((cause: unknown) => {
    throw readError('folder', folder, cause);
  });
  const listings: string[][] = [];
  for (const entry of entries.filter(({ name }) => !name.startsWith('.'))) {
    const path = join(folder, entry.name);
    if (!entry.isDirectory()) listings.push([path]);
    else if (subfolders) listings.push(await filesIn(path, true));
  }
  return listings.flat();
}

/** In the order of their names. A path that exists is never taken for a pattern. */
export async function findImages(
  path: string,
  { videos, subfolders }: Search = {},
): Promise<string[]> {
  const found = await stat(path).catch(() => undefined);
  const pattern = path.split(sep).join('/');
  if (found ? !found.isDirectory() : path.includes('://') || !isDynamicPattern(pattern))
    return [path];
  const files = found
    ? await filesIn(path, subfolders)
    : await glob(pattern, { absolute: isAbsolute(path), expandDirectories: false });
  const wanted = files.filter((file) => IMAGE.test(file) || (videos && isVideo(file)));
  if (wanted.length > 0) return wanted.sort(byName);
  const where = found ? `${subfolders ? '' : 'directly '}in the folder` : 'that match';
  throw new HalfboxError('FILE_NOT_FOUND', `There are no images ${where} ${path}`);
}
