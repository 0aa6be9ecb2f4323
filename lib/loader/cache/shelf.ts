// Keeps prepared models on disk, so that a later process needs no worker. No fault here is an error:
// the model is then prepared as if there were no cache.
import { readFile, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type * as V8 from 'node:v8';
import { addon } from '../../runtime/addon';
import { runtimeVersion } from '../../runtime/library';
import type { PreparedModel } from '../jobs';
import { digestOf, digestOfFile } from './digest';
import { readEntry, writeEntry } from './entry';
import { cacheFolder, LIMITS, listEntries, makeFolder, mayUse, trim } from './folder';
import { hasSameOthers } from './origin';

/** scripts/bundle-worker.js ends the worker with this and a digest of all its code. */
const BUILD = /\n\/\/ halfbox build ([\da-f]{64})\n$/;

// eslint-disable-next-line @typescript-eslint/no-require-imports -- only the cache pays for loading it
const v8 = (): typeof V8 => require('node:v8') as typeof V8;

interface Model {
  path: string;
  size: number;
}

/** The entries for one job, with one set of options, on files of one size. */
export class Shelf {
  readonly #folder: string;
  readonly #key: string;
  readonly #model: Model;

  private constructor(folder: string, key: string, model: Model) {
    [this.#folder, this.#key, this.#model] = [folder, key, model];
  }

  /**
   * Gives nothing if the model cannot be cached. `request` is all that the worker is told besides
   * the model, and `worker` is the path of its script.
   */
  static async for(path: string, request: unknown, worker: string): Promise<Shelf | undefined> {
    try {
      const folder = cacheFolder();
      if (!folder || !(await mayUse(folder))) return undefined;
      const [file, script] = await Promise.all([stat(path), readFile(worker)]);
      // A version would not tell two builds of a checkout apart.
      const build = BUILD.exec(script.subarray(-100).toString())?.[1];
      if (!build || !file.isFile() || file.size > LIMITS.entryBytes) return undefined;
      const machine = [process.arch, addon().getInstructionSet(), process.versions.v8];
      const key = digestOf(v8().serialize([build, runtimeVersion(), machine, request, file.size]));
      return new Shelf(folder, key.slice(0, 32), { path, size: file.size });
    } catch {
      return undefined;
    }
  }

  #pathOf(digest: string, isUnchanged = false): string {
    return join(this.#folder, `${this.#key}-${digest}.${isUnchanged ? 'same' : 'graph'}`);
  }

  async find(): Promise<PreparedModel | undefined> {
    try {
      const names = (await listEntries(this.#folder)).filter((name) => name.startsWith(this.#key));
      // A model that is new to the cache need not wait to be hashed.
      if (names.length === 0) return undefined;
      const { path, size } = this.#model;
      const mayBeUnchanged = names.some((name) => name.endsWith('.same'));
      const copy = mayBeUnchanged ? Buffer.allocUnsafeSlow(size) : undefined;
      const digest = await digestOfFile(path, size, [[0, size]], copy);
      if (!digest) return undefined;
      const own = names.some((name) => name.endsWith(`${digest}.same`)) ? copy : undefined;
      const { facts, graph } = await readEntry(this.#pathOf(digest, !!own));
      // Typed arrays among the facts would be views, and keep the whole entry in memory.
      const rest = v8().deserialize(new Uint8Array(facts)) as PreparedModel;
      if (!(await hasSameOthers(rest.origin!, dirname(path)))) return undefined;
      return { ...rest, bytes: own ?? graph };
    } catch {
      return undefined;
    }
  }

  /** The model's bytes must stay as they are until this settles. It never rejects. */
  async keep({ bytes, ...rest }: PreparedModel): Promise<void> {
    if (!rest.origin) return;
    const { digest, isUnchanged } = rest.origin;
    try {
      const entry = { facts: v8().serialize(rest), graph: isUnchanged ? new Uint8Array() : bytes };
      await makeFolder(this.#folder);
      if (!(await mayUse(this.#folder))) return;
      // Trimming comes first too, or processes that always exit too soon would pile up drafts.
      await trim(this.#folder);
      await writeEntry(this.#pathOf(digest, isUnchanged), entry);
      await trim(this.#folder);
    } catch {
      // A disk that is full or read-only only makes the next start slower.
    }
  }
}
