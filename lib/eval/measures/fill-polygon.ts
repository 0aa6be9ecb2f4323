// The pixels that COCO gives a polygon. It rounds the outline to a finer grid, so another way of
// filling would differ along the edges, and with that in the mAP of small objects.
import type { Size } from '../../base/types';
import { COLUMN, type Stretches } from './stretches';

const FINE = 5;
/** A pixel's middle lies between this step of the fine grid and the next. */
const MIDDLE = 2;

const round = (value: number): number => Math.trunc(value + 0.5);

type Vertex = [x: number, y: number];

/** Gives the upper of the two fine rows where an edge goes from fine column `x` to the next. */
function crossingOf(a: Vertex, b: Vertex): (x: number) => number {
  const isSteep = Math.abs(a[1] - b[1]) > Math.abs(a[0] - b[0]);
  const along = isSteep ? 1 : 0;
  const [[x0, y0], [x1, y1]] = a[along] > b[along] ? [b, a] : [a, b];
  if (!isSteep) {
    const slope = (y1 - y0) / (x1 - x0);
    return (x) => Math.min(round(y0 + slope * (x - x0)), round(y0 + slope * (x + 1 - x0)));
  }
  const slope = (x1 - x0) / (y1 - y0);
  return (x) => {
    let [before, after] = [0, y1 - y0];
    while (after - before > 1) {
      const step = Math.floor((before + after) / 2);
      if (round(x0 + slope * step) <= x === slope > 0) before = step;
      else after = step;
    }
    return y0 + before;
  };
}

export function fillPolygon(points: readonly number[], { width, height }: Size): Stretches {
  const vertexAt = (i: number): Vertex => [round(FINE * points[i]!), round(FINE * points[i + 1]!)];
  const crossings: number[] = [];
  for (let i = 0; i < points.length; i += 2) {
    const [a, b] = [vertexAt(i), vertexAt((i + 2) % points.length)];
    const rowAt = crossingOf(a, b);
    const first = Math.max(0, Math.ceil((Math.min(a[0], b[0]) - MIDDLE) / FINE));
    const end = Math.min(width, Math.ceil((Math.max(a[0], b[0]) - MIDDLE) / FINE));
    for (let column = first; column < end; column++) {
      const row = Math.ceil((rowAt(column * FINE + MIDDLE) - MIDDLE) / FINE);
      crossings.push(column * COLUMN + Math.max(0, Math.min(height, row)));
    }
  }
  // A closed outline crosses each column an even number of times.
  return crossings.sort((a, b) => a - b);
}
