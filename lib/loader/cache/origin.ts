// What a prepared model was made from, and whether that is still so.
import { existsSync } from 'node:fs';
import { digestOfFile, type Range } from './digest';

export interface OtherFile {
  path: string;
  /** The parts that were read. There are none if the file was looked for in vain. */
  content?: { size: number; ranges: Range[]; digest: string };
}

export interface Origin {
  /** Of the model's own file. */
  digest: string;
  folder: string | undefined;
  /** Weights and configuration. */
  others: OtherFile[];
  /** Whether the model's own file is the result. */
  isUnchanged?: boolean;
}

async function isAsBefore({ path, content }: OtherFile): Promise<boolean> {
  if (!content) return !existsSync(path);
  return (await digestOfFile(path, content.size, content.ranges)) === content.digest;
}

/** Whether the model, now in `folder`, would find the same files beside it. */
export async function hasSameOthers(origin: Origin, folder: string): Promise<boolean> {
  for (const other of origin.others) {
    if (folder !== origin.folder || !(await isAsBefore(other))) return false;
  }
  return true;
}
