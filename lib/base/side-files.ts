// Files beside a model that decide how it is compiled. They are recorded, present or absent, so that
// the cache can tell when a compiled model is out of date.
import { existsSync, readFileSync } from 'node:fs';

/** By path. A file that was looked for in vain has no bytes. */
export type SideFiles = Map<string, Uint8Array | undefined>;

let recorded: SideFiles | undefined;

export function sideFileExists(path: string): boolean {
  if (!recorded?.has(path)) recorded?.set(path, undefined);
  return existsSync(path);
}

export function readSideFile(path: string): Uint8Array {
  const bytes = readFileSync(path);
  recorded?.set(path, bytes);
  return bytes;
}

/** Adds the files that a synchronous piece of work consults to `files`. */
export function recordSideFiles<T>(files: SideFiles, work: () => T): T {
  recorded = files;
  try {
    return work();
  } finally {
    recorded = undefined;
  }
}
