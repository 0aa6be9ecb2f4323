import { readTextFile } from '../base/files';

/** Trimmed. Python on Windows ends a line with CR CR LF when it is given CRLF to write. */
export const linesOf = (text: string): string[] =>
  text.split(/\r{0,2}\n|\r/).map((line) => line.trim());

/** One label on each line. Blank lines do not count. */
export async function readLabels(path: string): Promise<string[]> {
  return linesOf(await readTextFile('label file', path)).filter(Boolean);
}

/**
 * The names of a classes.txt by id, where a blank line keeps its place. If the ids that are `used`
 * point at a blank line and fit the names without it, blank lines are mere spacing.
 */
export function parseClassNames(
  path: string,
  text: string,
  used: readonly number[],
): { names: string[]; warnings: string[] } {
  const lines = linesOf(text);
  const placed = lines.slice(0, lines.findLastIndex(Boolean) + 1);
  const names = placed.filter(Boolean);
  if (names.length === placed.length) return { names, warnings: [] };
  const isSpacing = used.some((id) => placed[id] === '') && used.every((id) => id < names.length);
  const reading = isSpacing
    ? 'As the labels use such a number, blank lines were skipped'
    : 'It was counted as a class, so later names keep their numbers';
  const warning = `Line ${placed.indexOf('') + 1} of ${path} is blank. ${reading}. Remove the line, or name the class.`;
  return { names: isSpacing ? names : placed, warnings: [warning] };
}
