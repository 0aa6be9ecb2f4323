import { HalfboxError } from '../errors';
import { readUserFile } from '../files';

/** One label on each line. Blank lines do not count. */
export async function readLabels(path: string): Promise<string[]> {
  const bytes = await readUserFile('label file', path);
  let text: string;
  try {
    text = new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch (cause) {
    const message = `The label file ${path} is not UTF-8 text. Save it with that encoding.`;
    throw new HalfboxError('FILE_UNREADABLE', message, { cause });
  }
  return text
    .split(/[\r\n]/)
    .map((line) => line.trim())
    .filter(Boolean);
}
