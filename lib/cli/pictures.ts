import { readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { HalfboxError } from '../errors';
import { readError } from '../files';

// HEIC cannot be decoded, but a photo that is skipped in silence is worse than an error.
const PICTURE = /\.(jpe?g|jfif|png|webp|avif|tiff?|gif|bmp|hei[cf])$/i;

async function picturesIn(folder: string): Promise<string[]> {
  const entries = await readdir(folder, { withFileTypes: true });
  // Hidden files include the "._photo.jpg" that macOS leaves beside each photo.
  const visible = entries.filter(({ name }) => !name.startsWith('.'));
  visible.sort((a, b) => a.name.localeCompare(b.name, 'en', { numeric: true }));
  return visible
    .filter((entry) => !entry.isDirectory() && PICTURE.test(entry.name))
    .map(({ name }) => join(folder, name));
}

/** A folder stands for the pictures directly in it, by name. Anything else stands for itself. */
export async function listPictures(path: string): Promise<string[]> {
  const found = await stat(path).catch(() => undefined);
  if (!found?.isDirectory()) return [path];
  const pictures = await picturesIn(path).catch((cause: unknown) => {
    throw readError('folder', path, cause);
  });
  if (pictures.length > 0) return pictures;
  throw new HalfboxError('FILE_NOT_FOUND', `There are no pictures directly in the folder ${path}`);
}
