// From a file, a folder or a pattern to the files that it stands for.
import { type Dirent, readdir as readdirWithCallback } from 'node:fs';
import { readdir, stat } from 'node:fs/promises';
import { isAbsolute, join, relative, sep } from 'node:path';
import { glob, isDynamicPattern } from 'tinyglobby';
import { HalfboxError } from '../base/errors';
import { hasLostBytes, readError } from '../base/files';

// HEIC cannot be decoded, but a photo that is skipped in silence is worse than an error.
const IMAGE = /\.(jpe?g|jfif|png|webp|avif|tiff?|gif|bmp|hei[cf])$/i;
const VIDEO =
  /\.(mp4|m4v|mov|mkv|webm|avi|wmv|flv|mpe?g|m2?ts|ts|3gp|ogv|mxf|y4m|mjpe?g|h26[45]|hevc)$/i;

export const isImage = (path: string): boolean => IMAGE.test(path);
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

/** The library would pass in silence over a folder whose name has lost bytes. */
async function matching(
  pattern: string,
  absolute: boolean,
): Promise<{ files: string[]; lostFolders: string[] }> {
  const lostFolders: string[] = [];
  const list = (
    folder: string,
    options: { withFileTypes: true },
    done: (error: Error | null, entries: Dirent[]) => void,
  ): void =>
    readdirWithCallback(folder, options, (error, entries) => {
      if (error && hasLostBytes(folder)) lostFolders.push(absolute ? folder : relative('', folder));
      done(error, entries);
    });
  const fs = { readdir: list as typeof readdirWithCallback };
  return { files: await glob(pattern, { absolute, expandDirectories: false, fs }), lostFolders };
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
  const { files, lostFolders } = found
    ? { files: await filesIn(path, subfolders), lostFolders: [] }
    : await matching(pattern, isAbsolute(path));
  const wanted = files
    .filter((file) => isImage(file) || (videos && isVideo(file)))
    // Reading one fails, which tells the user of it.
    .concat(lostFolders);
  if (wanted.length > 0) return wanted.sort(byName);
  const where = found ? `${subfolders ? '' : 'directly '}in the folder` : 'that match';
  throw new HalfboxError('FILE_NOT_FOUND', `There are no images ${where} ${path}`);
}
