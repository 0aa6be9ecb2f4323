// A region as stretches of rows, whose memory goes with its outline and not with its area.
import { HalfboxError } from '../base/errors';
import type { Box, Mask, Point, Size } from '../base/types';

/** Triples of a row, a first column and the column after the last, in reading order. */
export type Spans = Int32Array;

/** An object's outline has thousands. Only noise gets here, and it would exhaust the heap. */
const MAX_EDGES = 2 ** 23;

export function checkEdgeCount(count: number): void {
  if (count <= MAX_EDGES) return;
  const message = `A mask's outline is over ${MAX_EDGES} pixels long. Smooth the mask, or shrink it.`;
  throw new HalfboxError('IMAGE_TOO_LARGE', message);
}

const FOUR_ONES = 0x01010101;

export function spansOfMask({ x: left, y: top, width, height, data }: Mask): Spans {
  const words = new DataView(data.buffer, data.byteOffset, data.length);
  const spans: number[] = [];
  for (let y = 0; y < height; y++) {
    const row = y * width;
    for (let at = row, end = row + width; at < end;) {
      while (at + 4 <= end && words.getInt32(at, true) === 0) at += 4;
      while (at < end && data[at] === 0) at++;
      const start = at;
      while (at + 4 <= end && words.getInt32(at, true) === FOUR_ONES) at += 4;
      while (at < end && data[at] !== 0) at++;
      if (at > start) spans.push(top + y, left + start - row, left + at - row);
    }
    checkEdgeCount((2 * spans.length) / 3);
  }
  return new Int32Array(spans);
}

/** Every pixel of the image that a convex polygon covers any part of. */
export function spansOfConvex(corners: readonly Point[], { width, height }: Size): Spans {
  const heights = corners.map(({ y }) => y);
  const bottom = Math.min(height, Math.ceil(Math.max(...heights)));
  const spans: number[] = [];
  for (let y = Math.max(0, Math.floor(Math.min(...heights))); y < bottom; y++) {
    let [least, most] = [Infinity, -Infinity];
    corners.forEach((from, i) => {
      const to = corners[(i + 1) % corners.length]!;
      const upper = Math.max(y, Math.min(from.y, to.y));
      const lower = Math.min(y + 1, Math.max(from.y, to.y));
      if (upper >= lower) return;
      const slope = (to.x - from.x) / (to.y - from.y);
      const [a, b] = [from.x + (upper - from.y) * slope, from.x + (lower - from.y) * slope];
      [least, most] = [Math.min(least, a, b), Math.max(most, a, b)];
    });
    const [x1, x2] = [Math.max(0, Math.floor(least)), Math.min(width, Math.ceil(most))];
    if (x1 < x2) spans.push(y, x1, x2);
  }
  return new Int32Array(spans);
}

/** Visits the part of each span that lies in the image. */
export function eachSpan(
  spans: Spans,
  { width, height }: Size,
  visit: (y: number, x1: number, x2: number) => void,
): void {
  for (let i = 0; i < spans.length; i += 3) {
    const y = spans[i]!;
    const x1 = Math.max(0, spans[i + 1]!);
    const x2 = Math.min(width, spans[i + 2]!);
    if (y >= 0 && y < height && x1 < x2) visit(y, x1, x2);
  }
}

export function areaOfSpans(spans: Spans, image: Size): number {
  let area = 0;
  eachSpan(spans, image, (_, x1, x2) => (area += x2 - x1));
  return area;
}

/** Inverted where none of it is in the image. */
export function boundsOfSpans(spans: Spans, image: Size): Box {
  const box = { x1: image.width, y1: image.height, x2: 0, y2: 0 };
  eachSpan(spans, image, (y, x1, x2) => {
    box.x1 = Math.min(box.x1, x1);
    box.y1 = Math.min(box.y1, y);
    box.x2 = Math.max(box.x2, x2);
    box.y2 = y + 1;
  });
  return box;
}

/** The part in the image, once that is enlarged by a whole factor. */
export function enlargedSpans(spans: Spans, image: Size, zoom: number): Spans {
  const rows = Array.from({ length: image.height * zoom }, (): number[] => []);
  eachSpan(spans, image, (y, x1, x2) => {
    for (let row = y * zoom; row < (y + 1) * zoom; row++)
      rows[row]!.push(row, x1 * zoom, x2 * zoom);
  });
  return new Int32Array(rows.flat());
}
