import { readTextFile } from '../base/files';

/** One label on each line. Blank lines do not count. */
export async function readLabels(path: string): Promise<string[]> {
  return (await readTextFile('label file', path))
    .split(/[\r\n]/)
    .map((line) => line.trim())
    .filter(Boolean);
}
