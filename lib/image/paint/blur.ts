// Hides a region. An ordinary blur can be partly undone, so this keeps only a few coarse averages
// of the region, however large it is, and paints a smooth surface through them.
import { areaOfSpans, boundsOfSpans, eachSpan, type Spans } from '../../geometry/spans';
import type { Canvas } from '../canvas';

/** Along the region's longer side. */
const MOST_CELLS = 4;
/** In pixels. Finer cells would keep most of a tiny region. */
const LEAST_CELL = 8;
/** Exact averages would let someone try candidates, such as number plates, until one fits. */
const LEVEL_STEP = 15;
/** A cell with less of the region than this share takes mostly the whole region's colour. */
const SPARSE = 0.1;

interface Axis {
  start: number;
  cells: number;
  /** Of a cell, in pixels. */
  size: number;
}

function axisOf(start: number, end: number, cell: number): Axis {
  const cells = Math.max(1, Math.round((end - start) / cell));
  return { start, cells, size: (end - start) / cells };
}

const cellAt = ({ start, size }: Axis, pixel: number): number =>
  Math.floor((pixel + 0.5 - start) / size);

/** Three numbers for each cell, row by row. */
function averagesOf(canvas: Canvas, spans: Spans, columns: Axis, rows: Axis): Float64Array {
  const { data, width } = canvas;
  const counts = new Float64Array(columns.cells * rows.cells);
  const sums = new Float64Array(3 * counts.length);
  eachSpan(spans, canvas, (y, x1, x2) => {
    for (let x = x1, column = cellAt(columns, x1); x < x2; column++) {
      const end = Math.min(x2, Math.round(columns.start + (column + 1) * columns.size));
      const cell = cellAt(rows, y) * columns.cells + column;
      let [red, green, blue] = [0, 0, 0];
      for (let at = 3 * (y * width + x), last = 3 * (y * width + end); at < last; at += 3) {
        red += data[at]!;
        green += data[at + 1]!;
        blue += data[at + 2]!;
      }
      sums[3 * cell]! += red;
      sums[3 * cell + 1]! += green;
      sums[3 * cell + 2]! += blue;
      counts[cell]! += end - x;
      x = end;
    }
  });
  const area = areaOfSpans(spans, canvas);
  const overall = [0, 1, 2].map(
    (channel) => sums.reduce((total, sum, i) => total + (i % 3 === channel ? sum : 0), 0) / area,
  );
  const pull = SPARSE * columns.size * rows.size;
  return sums.map((sum, i) => {
    const average = (sum + pull * overall[i % 3]!) / (counts[Math.floor(i / 3)]! + pull);
    return Math.round(average / LEVEL_STEP) * LEVEL_STEP;
  });
}

/** The two cells whose centres a pixel lies between, and how far it is towards the second. */
function between(axis: Axis, pixel: number): [first: number, second: number, share: number] {
  const place = (pixel + 0.5 - axis.start) / axis.size - 0.5;
  const first = Math.floor(place);
  return [Math.max(0, first), Math.min(axis.cells - 1, first + 1), place - first];
}

const mix = (a: number, b: number, share: number): number => a + (b - a) * share;

export function blur(canvas: Canvas, spans: Spans): void {
  const { x1: left, y1: top, x2: right, y2: bottom } = boundsOfSpans(spans, canvas);
  if (left >= right) return;
  const cell = Math.max(LEAST_CELL, Math.max(right - left, bottom - top) / MOST_CELLS);
  const [columns, rows] = [axisOf(left, right, cell), axisOf(top, bottom, cell)];
  const averages = averagesOf(canvas, spans, columns, rows);
  // Each row of cells at full width, so that a pixel needs only to mix two of them.
  const lines = Array.from({ length: rows.cells }, () => new Uint8Array(3 * (right - left)));
  for (let x = left; x < right; x++) {
    const [first, second, share] = between(columns, x);
    lines.forEach((line, row) => {
      for (let i = 0, at = 3 * row * columns.cells; i < 3; i++, at++)
        line[3 * (x - left) + i] = mix(
          averages[at + 3 * first]!,
          averages[at + 3 * second]!,
          share,
        );
    });
  }
  const { data, width } = canvas;
  eachSpan(spans, canvas, (y, x1, x2) => {
    const [first, second, share] = between(rows, y);
    const [upper, lower, weight] = [lines[first]!, lines[second]!, (share * 256) | 0];
    for (let i = 3 * (x1 - left), at = 3 * (y * width + x1); i < 3 * (x2 - left); i++, at++)
      data[at] = upper[i]! + (((lower[i]! - upper[i]!) * weight) >> 8);
  });
}
