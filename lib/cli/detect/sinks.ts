// Where the formatted results go.
import { createReadStream, fstatSync, writeFile } from 'node:fs';
import { mkdir, open, stat } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { HalfboxError } from '../../base/errors';
import { identityOf, isBinary, writing } from '../../base/files';
import { replaceFile } from '../../base/replace-file';
import type { Progress } from '../progress';
import { overEarlierFile, toNewFile } from './result-file';
import type { Sink } from './sink';

export interface SinkOptions {
  /** The identities of the files that must not be replaced. */
  inputs: ReadonlySet<string | undefined>;
  overwrite: boolean | undefined;
  /** The format's last text. */
  end: string;
  progress: Progress;
}

/** Whoever opened it goes on using the same file, which a rename would take from them. */
const DESCRIPTOR = /^\/dev\/stderr$|^\/(dev|proc\/[^/]+)\/fd\//;

/** An input is never replaced, and a file that `isPrecious` only on request. */
async function checkMayWrite(
  path: string,
  inputs: SinkOptions['inputs'],
  isPrecious: () => Promise<boolean>,
): Promise<void> {
  if (!(await stat(path).catch(() => undefined))?.isFile()) return;
  const isInput = inputs.has(await identityOf(path));
  if (!isInput && !(await writing(path, isPrecious()))) return;
  const reason = isInput ? 'it is an input. Choose' : 'it exists. Give --overwrite, or';
  throw new HalfboxError('FILE_UNWRITABLE', `Cannot write ${path}: ${reason} another --output.`);
}

export function toStdout({ end, progress }: SinkOptions): Sink {
  const toStream = (text: string): Promise<void> =>
    new Promise((resolve) => {
      // After an error it never settles, as the stream's listener ends the process.
      const print = (): boolean => process.stdout.write(text, (error) => error ?? resolve());
      if (process.stdout.isTTY) progress.aside(print);
      else print();
    });
  // On a file, process.stdout takes a write that a full disk cut short for a success.
  const toDisk = (text: string): Promise<void> =>
    writing('the output', promisify(writeFile)(process.stdout.fd, text));
  const write = fstatSync(process.stdout.fd).isFile() ? toDisk : toStream;
  return { write, close: () => write(end) };
}

/** A pipe or a device, where nothing can be taken back. */
async function toDevice(path: string, end: string): Promise<Sink> {
  const file = await writing(path, open(path, 'w'));
  const write = (text: string): Promise<void> => writing(path, file.writeFile(text));
  return { write, close: () => write(end).finally(() => file.close()) };
}

export async function toFile(path: string, options: SinkOptions): Promise<Sink> {
  const { inputs, overwrite, end } = options;
  // After `-o *.jpg`, the first photo is no input.
  await checkMayWrite(
    path,
    inputs,
    async () => !overwrite && isBinary(await buffer(createReadStream(path, { end: 63 }))),
  );
  const identity = await identityOf(path);
  if (identity && identity === (await identityOf('/dev/stdout'))) return toStdout(options);
  await writing(path, mkdir(dirname(path), { recursive: true }));
  const earlier = await stat(path).catch(() => undefined);
  if (earlier?.isFile() === false || DESCRIPTOR.test(resolve(path))) return toDevice(path, end);
  return earlier?.size ? overEarlierFile(path, end) : toNewFile(path, end);
}

/** One file for each name. */
export async function toFolder(folder: string, { inputs, overwrite }: SinkOptions): Promise<Sink> {
  await writing(folder, mkdir(folder, { recursive: true }));
  return {
    async write(text, name) {
      if (name === undefined) return;
      const path = join(folder, `${name}.txt`);
      // It may hold labels that someone drew.
      await checkMayWrite(path, inputs, () => Promise.resolve(!overwrite));
      await replaceFile(path, text);
    },
  };
}
