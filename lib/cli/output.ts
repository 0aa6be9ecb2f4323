import type { HalfboxError } from '../base/errors';
import { printable } from '../base/printable';
import type { Change } from '../base/types';
import { abridged } from '../base/words';

export const oneLine = (message: string): string => printable(message.replace(/\s*\n\s*/g, ' '));

/** JSON itself escapes only some of the characters that a terminal obeys. */
export const toJson = (value: unknown, indent?: number): string =>
  JSON.stringify(value, null, indent).split('\n').map(printable).join('\n');

export function printJson(value: unknown): void {
  console.log(toJson(value, 2));
}

export function printWarning(warning: string): void {
  console.error(`halfbox: ${oneLine(warning)}`);
}

export type Fault = Pick<HalfboxError, 'code' | 'message'>;

/** Also makes the command's exit status a failure. */
export function printError({ code, message }: Fault): void {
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
