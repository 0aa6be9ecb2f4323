import { randomUUID } from 'node:crypto';
import type { Stats } from 'node:fs';
import { type FileHandle, open, realpath, rename, rm, stat, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { writing } from './files';

type Content = Parameters<typeof writeFile>[1];

/** Hidden, so that a listing of images skips it. */
export const draftIn = (folder: string): string => join(folder, `.halfbox-${randomUUID()}.tmp`);

async function takeOver(draft: FileHandle, earlier: Stats): Promise<void> {
  // Only root may give a file away, and some file systems have neither owners nor modes.
  await draft
    .chown(earlier.uid, earlier.gid)
    .catch(() => draft.chown(-1, earlier.gid))
    .catch(() => undefined);
  await draft.chmod(earlier.mode).catch(() => undefined);
  // Otherwise a power cut could leave the name on a file that is still empty.
  await draft.datasync();
}

async function replace(target: string, content: Content): Promise<void> {
  const earlier = await stat(target).catch(() => undefined);
  // A rename would put a file in the place of a device or a pipe.
  if (earlier?.isFile() === false) return writeFile(target, content);
  const path = draftIn(dirname(target));
  const draft = await open(path, 'wx', earlier ? 0o600 : 0o666);
  try {
    await writeFile(draft, content)
      .then(() => earlier && takeOver(draft, earlier))
      .finally(() => draft.close());
    await rename(path, target);
  } catch (error) {
    await rm(path, { force: true });
    throw error;
  }
}

/** An earlier file stays whole until the new one is, and passes on its mode, owner and symlinks. */
export async function replaceFile(path: string, content: Content): Promise<void> {
  await writing(path, replace(await realpath(path).catch(() => path), content));
}
