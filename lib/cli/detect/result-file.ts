// A file of results that is well-formed however the run ends.
import { type FileHandle, open, realpath, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname } from 'node:path';
import { codeOf } from '../../base/errors';
import { writing } from '../../base/files';
import { printable } from '../../base/printable';
import { draftIn, replaceFile } from '../../base/replace-file';
import type { Sink } from './sink';

const CHUNK_BYTES = 2 ** 20;

/** A file may be writable where its name is not: in another's folder, or mounted in a container. */
const NAME_IS_FIXED = ['EACCES', 'EPERM', 'EROFS', 'EBUSY'];

/** Keeps the format's end after the last whole entry, so that even a killed run leaves it there. */
class GrowingFile {
  #length = 0;

  constructor(
    readonly handle: FileHandle,
    private readonly end: string,
  ) {}

  async #put(text: string): Promise<void> {
    const bytes = Buffer.from(text + this.end);
    for (let done = 0; done < bytes.length;) {
      const written = await this.handle.write(bytes, done, undefined, this.#length + done);
      done += written.bytesWritten;
    }
  }

  async append(text: string): Promise<void> {
    try {
      await this.#put(text);
    } catch (error) {
      await this.handle.truncate(this.#length);
      if (this.#length > 0) await this.#put('');
      throw error;
    }
    this.#length += Buffer.byteLength(text);
  }

  async *chunks(): AsyncGenerator<Buffer> {
    for (let position = 0; ;) {
      const { buffer, bytesRead } = await this.handle.read({
        buffer: Buffer.alloc(CHUNK_BYTES),
        position,
      });
      if (bytesRead === 0) return;
      yield buffer.subarray(0, bytesRead);
      position += bytesRead;
    }
  }
}

/** With nothing there to lose, the results can be read as they arrive. */
export async function toNewFile(path: string, end: string): Promise<Sink> {
  const file = new GrowingFile(await writing(path, open(path, 'w')), end);
  return {
    write: (text) => writing(path, file.append(text)),
    close: () => writing(path, file.handle.close()),
  };
}

/** Without a name, it leaves nothing behind when the process is killed. */
async function openNameless(folder: string): Promise<FileHandle> {
  const path = draftIn(folder);
  const handle = await open(path, 'wx+', 0o600);
  await rm(path);
  return handle;
}

async function openSpool(path: string): Promise<FileHandle> {
  // A rename would replace even a file that its owner has made read-only.
  await (await open(path, 'a')).close();
  return openNameless(dirname(await realpath(path))).catch(() => openNameless(tmpdir()));
}

/** Gathers the results elsewhere, and replaces the earlier ones only at the end. */
export async function overEarlierFile(path: string, end: string): Promise<Sink> {
  const spool = new GrowingFile(await writing(path, openSpool(path)), end);
  const publish = (): Promise<void> =>
    replaceFile(path, spool.chunks()).catch((error: Error) => {
      if (!NAME_IS_FIXED.includes(codeOf(error.cause) ?? '')) throw error;
      return writing(path, writeFile(path, spool.chunks()));
    });
  return {
    write: (text) => writing(path, spool.append(text)),
    async close(supersedes) {
      try {
        if (supersedes) await publish();
        else console.error(`Kept the earlier ${printable(path)}`);
      } finally {
        await spool.handle.close();
      }
    },
  };
}
