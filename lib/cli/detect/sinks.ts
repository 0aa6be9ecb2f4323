// Where the formatted results go.
import { createReadStream } from 'node:fs';
import { mkdir, open, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { HalfboxError } from '../../base/errors';
import { identityOf, isBinary, writeWhole, writing } from '../../base/files';
import type { Progress } from '../progress';

export interface Sink {
  /** Settles once the text is taken, so that a slow reader slows the work. */
  write(text: string, name?: string): Promise<void>;
  close?(): Promise<void>;
}

type Identities = ReadonlySet<string | undefined>;

/** An input is never replaced, and a file that `isPrecious` only on request. */
async function checkMayWrite(
  path: string,
  inputs: Identities,
  isPrecious: () => Promise<boolean>,
): Promise<void> {
  if (!(await stat(path).catch(() => undefined))?.isFile()) return;
  const isInput = inputs.has(await identityOf(path));
  if (!isInput && !(await writing(path, isPrecious()))) return;
  const reason = isInput ? 'it is an input. Choose' : 'it exists. Give --overwrite, or';
  throw new HalfboxError('FILE_UNWRITABLE', `Cannot write ${path}: ${reason} another --output.`);
}

export function toStdout(progress: Progress): Sink {
  return {
    write: (text) =>
      new Promise((resolve) => {
        // After an error it never settles, as the stream's listener ends the process.
        const print = (): boolean => process.stdout.write(text, (error) => error ?? resolve());
        if (process.stdout.isTTY) progress.aside(print);
        else print();
      }),
  };
}

export async function toFile(path: string, inputs: Identities, overwrite?: boolean): Promise<Sink> {
  // After `-o *.jpg`, the first photo is no input.
  await checkMayWrite(
    path,
    inputs,
    async () => !overwrite && isBinary(await buffer(createReadStream(path, { end: 63 }))),
  );
  await writing(path, mkdir(dirname(path), { recursive: true }));
  const file = await writing(path, open(path, 'w'));
  return { write: (text) => writing(path, file.writeFile(text)), close: () => file.close() };
}

/** One file for each name. */
export async function toFolder(
  folder: string,
  inputs: Identities,
  overwrite?: boolean,
): Promise<Sink> {
  await writing(folder, mkdir(folder, { recursive: true }));
  return {
    async write(text, name) {
      if (name === undefined) return;
      const path = join(folder, `${name}.txt`);
      // It may hold labels that someone drew.
      await checkMayWrite(path, inputs, () => Promise.resolve(!overwrite));
      await writeWhole(path, Buffer.from(text));
    },
  };
}
