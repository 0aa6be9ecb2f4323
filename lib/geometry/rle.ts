// COCO's run-length encoding. Runs go down the image's columns, and the first one is background.
import { invalid } from '../base/invalid';
import type { Mask, Size } from '../base/types';
import { checkEdgeCount } from './spans';

/** COCO's compressed form of a mask. */
export interface Rle {
  size: [height: number, width: number];
  counts: string;
}

/** A character holds five bits of a number, lowest first. The last one's top bit is the sign. */
const [ZERO, BASE, SIGN, MORE] = [48, 32, 16, 32];
/** Enough for any difference of two 32-bit counts. */
const MOST_DIGITS = 7;

/** Where the mask turns on or off, counted down the columns. It is read by rows, as it is stored. */
function changesOf({ x: left, y: top, width, height, data }: Mask, image: Size): Float64Array {
  const words = new DataView(data.buffer, data.byteOffset, data.length);
  const changes: number[] = [];
  for (let y = 0; y <= height; y++) {
    const [hasAbove, hasHere] = [y > 0, y < height];
    const lastWord = hasAbove && hasHere ? width - 4 : -1;
    for (let x = 0, at = y * width; x < width; x++, at++) {
      while (x < lastWord && words.getInt32(at, true) === words.getInt32(at - width, true)) {
        x += 4;
        at += 4;
      }
      if ((hasAbove && data[at - width] !== 0) !== (hasHere && data[at] !== 0))
        changes.push((left + x) * image.height + top + y);
    }
    checkEdgeCount(changes.length);
  }
  return Float64Array.from(changes).sort();
}

/** The mask must lie inside the image. */
export function runsOf(mask: Mask, image: Size): number[] {
  const changes = changesOf(mask, image);
  const runs: number[] = [];
  let done = 0;
  for (let i = 0; i < changes.length; i++) {
    const change = changes[i]!;
    // A run that ends at the foot of a column may go on at the head of the next.
    if (change === changes[i + 1]) i++;
    else {
      runs.push(change - done);
      done = change;
    }
  }
  const rest = image.width * image.height - done;
  if (rest > 0) runs.push(rest);
  return runs;
}

/** Visits each stretch of the object that lies in one column. */
export function eachStretch(
  runs: readonly number[],
  height: number,
  visit: (x: number, top: number, bottom: number) => void,
): void {
  for (let i = 1, end = 0; i < runs.length; i += 2) {
    let at = end + runs[i - 1]!;
    for (end = at + runs[i]!; at < end;) {
      const top = at % height;
      const bottom = Math.min(height, top + end - at);
      visit((at - top) / height, top, bottom);
      at += bottom - top;
    }
  }
}

/** The smallest window that holds the object. The runs must add up to the image's pixels. */
export function maskOfRuns(runs: readonly number[], image: Size): Mask {
  let [x1, y1, x2, y2] = [Infinity, Infinity, 0, 0];
  eachStretch(runs, image.height, (x, top, bottom) => {
    [x1, y1, x2, y2] = [Math.min(x1, x), Math.min(y1, top), x + 1, Math.max(y2, bottom)];
  });
  if (x2 === 0) return { x: 0, y: 0, width: 0, height: 0, data: new Uint8Array(0) };
  const [width, height] = [x2 - x1, y2 - y1];
  const data = new Uint8Array(width * height);
  eachStretch(runs, image.height, (x, top, bottom) => {
    for (let y = top; y < bottom; y++) data[(y - y1) * width + x - x1] = 1;
  });
  return { x: x1, y: y1, width, height, data };
}

/** From the fourth on, a run is stored as its difference from the last of its kind. */
export function compressRuns(runs: readonly number[]): string {
  const text = Buffer.allocUnsafe(MOST_DIGITS * runs.length);
  let length = 0;
  runs.forEach((run, i) => {
    let rest = i > 2 ? run - runs[i - 2]! : run;
    for (let hasMore = true; hasMore;) {
      const digit = rest & (BASE - 1);
      rest = (rest - digit) / BASE;
      hasMore = rest !== (digit & SIGN ? -1 : 0);
      text[length++] = ZERO + digit + (hasMore ? MORE : 0);
    }
  });
  return text.toString('latin1', 0, length);
}

/** Gives nothing for text that is not the runs of an image of this size. */
export function expandCounts(counts: string, image: Size): number[] | undefined {
  const runs: number[] = [];
  let total = 0;
  for (let at = 0; at < counts.length;) {
    let [run, weight] = [runs.length > 2 ? runs.at(-2)! : 0, 1];
    for (let digits = 1, code = MORE; code & MORE; digits++) {
      code = counts.charCodeAt(at++) - ZERO;
      if (!(code >= 0 && code < 2 * BASE) || digits > MOST_DIGITS) return undefined;
      run += (code % BASE) * weight;
      weight *= BASE;
      if (!(code & MORE) && code & SIGN) run -= weight;
    }
    if (run < 0) return undefined;
    checkEdgeCount(runs.push(run) - 1);
    total += run;
  }
  return total === image.width * image.height ? runs : undefined;
}

/** The mask must lie inside the image, which has fewer than 2³² pixels. */
export const encodeRle = (mask: Mask, image: Size): Rle => ({
  size: [image.height, image.width],
  counts: compressRuns(runsOf(mask, image)),
});

export function decodeRle({ size: [height, width], counts }: Rle): Mask {
  const runs = expandCounts(counts, { width, height });
  if (runs) return maskOfRuns(runs, { width, height });
  throw invalid('rle.counts', `COCO's compressed runs of ${width} × ${height} pixels`, counts);
}
