// A set of pixels as the stretches that it covers in each column, whatever the image's size.
import type { Box } from '../../base/types';
import { eachStretch } from '../../geometry/rle';

/** More than any image's height. A pixel's place is x * COLUMN + y. */
export const COLUMN = 2 ** 21;

/** Where each stretch starts and where it ends, in rising order. None leaves its column. */
export type Stretches = number[];

/** Columns from `mostColumns` on are left out, so a false size cannot take much memory. */
export function stretchesOfRuns(
  runs: readonly number[],
  height: number,
  mostColumns: number,
): Stretches {
  const stretches: Stretches = [];
  eachStretch(runs, height, (x, top, bottom) => {
    if (x < mostColumns) stretches.push(x * COLUMN + top, x * COLUMN + bottom);
  });
  return stretches;
}

export function unionOf(a: Stretches, b: Stretches): Stretches {
  const stretches: Stretches = [];
  for (let i = 0, j = 0; i < a.length || j < b.length;) {
    const isFirst = j === b.length || (i < a.length && a[i]! <= b[j]!);
    const [start, end] = isFirst ? [a[i++]!, a[i++]!] : [b[j++]!, b[j++]!];
    if (start > (stretches.at(-1) ?? -1)) stretches.push(start, end);
    else stretches.push(Math.max(stretches.pop()!, end));
  }
  return stretches;
}

export function countPixels(stretches: Stretches): number {
  let count = 0;
  for (let i = 0; i < stretches.length; i += 2) count += stretches[i + 1]! - stretches[i]!;
  return count;
}

export function countShared(a: Stretches, b: Stretches): number {
  let count = 0;
  for (let i = 0, j = 0; i < a.length && j < b.length;) {
    count += Math.max(0, Math.min(a[i + 1]!, b[j + 1]!) - Math.max(a[i]!, b[j]!));
    if (a[i + 1]! < b[j + 1]!) i += 2;
    else j += 2;
  }
  return count;
}

/** Inverted, if there are no pixels. */
export function boundsOf(stretches: Stretches): Box {
  const box = { x1: Infinity, y1: Infinity, x2: 0, y2: 0 };
  for (let i = 0; i < stretches.length; i += 2) {
    const column = Math.floor(stretches[i]! / COLUMN);
    box.x1 = Math.min(box.x1, column);
    box.x2 = column + 1;
    box.y1 = Math.min(box.y1, stretches[i]! - column * COLUMN);
    box.y2 = Math.max(box.y2, stretches[i + 1]! - column * COLUMN);
  }
  return box;
}
