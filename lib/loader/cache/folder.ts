// Where the cache is, who may use it, and how large it grows.
import type { Stats } from 'node:fs';
import { mkdir, readdir, rm, stat } from 'node:fs/promises';
import { homedir } from 'node:os';
import { isAbsolute, join, resolve } from 'node:path';

export const LIMITS = { bytes: 2 ** 30, entries: 100, entryBytes: 2 ** 28 };

/** An entry, or the draft of one. The user may have chosen a folder that holds other files too. */
const OURS = /^[\da-f]{32}-[\da-f]{64}\.(graph|same)(\.[\da-z]+\.tmp)?$/;

function systemCache(env: NodeJS.ProcessEnv, system: NodeJS.Platform): string {
  if (system === 'win32') return env.LOCALAPPDATA || join(homedir(), 'AppData', 'Local');
  if (env.XDG_CACHE_HOME && isAbsolute(env.XDG_CACHE_HOME)) return env.XDG_CACHE_HOME;
  return join(homedir(), system === 'darwin' ? 'Library/Caches' : '.cache');
}

/** Gives nothing if the cache is turned off. */
export function cacheFolder(env = process.env, system = process.platform): string | undefined {
  if (/^(0|off|false|no)$/i.test(env.HALFBOX_CACHE ?? '')) return undefined;
  if (env.HALFBOX_CACHE_DIR) return resolve(env.HALFBOX_CACHE_DIR);
  const base = systemCache(env, system);
  return isAbsolute(base) ? join(base, 'halfbox') : undefined;
}

/**
 * An entry may hold private operators, which trust their attributes, so nobody but the user or root
 * may have been able to write it. Windows has no such modes, and keeps the user's folder private.
 */
export function isTrusted({ uid, mode }: Pick<Stats, 'uid' | 'mode'>): boolean {
  if (!process.geteuid) return true;
  return (uid === process.geteuid() || uid === 0) && (mode & 0o022) === 0;
}

let hasWarned = false;

/** A folder that is not there yet will be made private. */
export async function mayUse(folder: string): Promise<boolean> {
  const found = await stat(folder).catch(() => undefined);
  if (!found || isTrusted(found)) return true;
  if (process.env.HALFBOX_CACHE_DIR && !hasWarned) {
    hasWarned = true;
    process.emitWarning(
      `halfbox keeps no cache in ${folder}, because another user can write there. ` +
        'Set HALFBOX_CACHE_DIR to a folder of your own.',
      { code: 'HALFBOX_CACHE_NOT_PRIVATE' },
    );
  }
  return false;
}

export async function listEntries(folder: string): Promise<string[]> {
  const names = await readdir(folder).catch(() => []);
  return names.filter((name) => OURS.test(name));
}

export const makeFolder = (folder: string): Promise<unknown> =>
  mkdir(folder, { recursive: true, mode: 0o700 });

/** Removes what was used longest ago. Other processes may be doing the same. */
export async function trim(folder: string, limits = LIMITS): Promise<void> {
  const files = [];
  for (const name of await listEntries(folder)) {
    const path = join(folder, name);
    const found = await stat(path).catch(() => undefined);
    if (found) files.push({ path, size: found.size, used: found.mtimeMs });
  }
  let total = 0;
  for (const [rank, { path, size }] of files.sort((a, b) => b.used - a.used).entries()) {
    total += size;
    if (total > limits.bytes || rank >= limits.entries) await rm(path).catch(() => undefined);
  }
}
