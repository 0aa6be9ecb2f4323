import type { HalfboxError } from '../errors';
import { printable } from '../printable';

/** Also makes the command's exit status a failure. */
export function printError({ code, message }: HalfboxError): void {
  console.error(`halfbox: ${printable(message.replace(/\s*\n\s*/g, ' '))} [${code}]`);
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
