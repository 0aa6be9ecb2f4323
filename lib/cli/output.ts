import type { HalfboxError } from '../base/errors';
import { printable } from '../base/printable';
import type { Change } from '../base/types';
import { abridged } from '../base/words';
import { hasLostBytes } from '../image/find-images';

export const oneLine = (message: string): string => printable(message.replace(/\s*\n\s*/g, ' '));

/** JSON itself escapes only some of the characters that a terminal obeys. */
export const toJson = (value: unknown, indent?: number): string =>
  JSON.stringify(value, null, indent).split('\n').map(printable).join('\n');

export function printJson(value: unknown): void {
  console.log(toJson(value, 2));
}

export type Fault = Pick<HalfboxError, 'code' | 'message'>;

/** A file that seems missing only because Node cannot spell its name gets the true cause. */
export function toFault({ code, message }: Fault): Fault {
  const path = code === 'FILE_NOT_FOUND' && /^There is no .*? at (.*)/s.exec(message)?.[1];
  if (!path || !hasLostBytes(path)) return { code, message };
  return {
    code: 'FILE_UNREADABLE',
    message: `Cannot read ${path}: its name is not UTF-8. Rename it, for example with convmv.`,
  };
}

/** Also makes the command's exit status a failure. */
export function printError(error: Fault): void {
  const { code, message } = toFault(error);
  console.error(`halfbox: ${oneLine(message)} [${code}]`);
  process.exitCode = 1;
}

/** Lines of aligned columns. The first `textColumns` align left, and the numbers after them right. */
export function formatTable(rows: readonly string[][], textColumns: number): string[] {
  const widths = rows.reduce<number[]>(
    (widest, row) => row.map((cell, i) => Math.max(cell.length, widest[i] ?? 0)),
    [],
  );
  return rows.map((row) =>
    row.map((cell, i) => cell[i < textColumns ? 'padEnd' : 'padStart'](widths[i]!)).join('  '),
  );
}

export function formatChanges(changes: readonly Change[]): string[] {
  return changes.flatMap(({ code, message, nodes }) => [
    `${code}: ${printable(message)}`,
    ...(nodes.length > 0 ? [`  at ${abridged(nodes, 3)}`] : []),
  ]);
}
