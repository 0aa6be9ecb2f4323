// Outlines of a mask that run between its pixels, so that filling them gives the mask exactly.
import type { Mask, Point } from '../base/types';
import { checkEdgeCount, type Spans, spansOfMask } from './spans';

const [EAST, SOUTH, WEST, NORTH] = [1, 2, 4, 8];

/** For each corner of the mask's pixels, the edges that leave it with the object on their right. */
class Edges {
  readonly #across: number;
  readonly #leaving: Uint8Array;

  constructor(
    private readonly mask: Mask,
    private readonly spans: Spans,
  ) {
    const { width, height, data } = mask;
    const across = (this.#across = width + 1);
    const leaving = (this.#leaving = new Uint8Array(across * (height + 1)));
    let count = 0;
    for (let i = 0; i < spans.length; i += 3) {
      const [y, x1, x2] = [spans[i]!, spans[i + 1]!, spans[i + 2]!];
      leaving[(y + 1) * across + x1]! |= NORTH;
      leaving[y * across + x2]! |= SOUTH;
      for (let at = y * width + x1, end = y * width + x2; at < end; at++) {
        if (y === 0 || data[at - width] === 0) {
          leaving[at + y]! |= EAST;
          count++;
        }
        if (y === height - 1 || data[at + width] === 0) leaving[at + y + across + 1]! |= WEST;
      }
      checkEdgeCount(2 * count);
    }
  }

  /** Adds a way from a hole's first corner up to the next outline, and back. */
  slit({ x, y }: Point): void {
    const { width, data } = this.mask;
    for (; y > 0 && data[(y - 1) * width + x - 1] && data[(y - 1) * width + x]; y--) {
      this.#leaving[y * this.#across + x]! |= NORTH;
      this.#leaving[(y - 1) * this.#across + x]! |= SOUTH;
    }
  }

  /** Hierholzer's walk, which uses up every edge that is connected to the start. */
  #circuit(start: number): Point[] {
    const [leaving, across] = [this.#leaving, this.#across];
    const [path, finished]: [number[], number[]] = [[start], []];
    while (path.length > 0) {
      const at = path.at(-1)!;
      const edge = leaving[at]! & -leaving[at]!;
      leaving[at]! ^= edge;
      if (edge === 0) finished.push(path.pop()!);
      else path.push(at + (edge & (EAST | WEST) ? 1 : across) * (edge & (EAST | SOUTH) ? 1 : -1));
    }
    finished.reverse().pop();
    return finished
      .filter((at, i) => i === 0 || at - finished[i - 1]! !== (finished[i + 1] ?? start) - at)
      .map((at) => ({ x: at % across, y: Math.floor(at / across) }));
  }

  /** In reading order, an outline is first met where a span starts, and a hole where one ends. */
  trace(): { outlines: Point[][]; holes: Point[] } {
    const [outlines, holes]: [Point[][], Point[]] = [[], []];
    for (let i = 0; i < this.spans.length; i += 3) {
      const row = this.spans[i]! * this.#across;
      const [start, end] = [row + this.spans[i + 1]!, row + this.spans[i + 2]!];
      if (this.#leaving[start]) outlines.push(this.#circuit(start));
      if (this.#leaving[end]) holes.push(this.#circuit(end)[0]!);
    }
    return { outlines, holes };
  }
}

/** One polygon for each connected part. A slit of no width joins each hole to its part's outline. */
export function polygonsOf(mask: Mask): Point[][] {
  const spans = spansOfMask({ ...mask, x: 0, y: 0 });
  let traced = new Edges(mask, spans).trace();
  if (traced.holes.length > 0) {
    const edges = new Edges(mask, spans);
    for (const hole of traced.holes) edges.slit(hole);
    traced = edges.trace();
  }
  for (const outline of traced.outlines) {
    for (const point of outline) {
      point.x += mask.x;
      point.y += mask.y;
    }
  }
  return traced.outlines;
}

function nearestIndex(polygon: readonly Point[], to: Point): number {
  const distance = ({ x, y }: Point): number => (x - to.x) ** 2 + (y - to.y) ** 2;
  return polygon.reduce(
    (best, each, i) => (distance(each) < distance(polygon[best]!) ? i : best),
    0,
  );
}

/** One polygon with the same inside: each is joined to the next by a short bridge of no width. */
export function joinPolygons(polygons: readonly Point[][]): Point[] {
  const [out, back]: [Point[][], Point[][]] = [[], []];
  let entry = 0;
  polygons.forEach((polygon, i) => {
    const ring = [...polygon.slice(entry), ...polygon.slice(0, entry + 1)];
    const next = polygons[i + 1];
    if (!next) return void out.push(ring);
    entry = nearestIndex(next, ring[nearestIndex(ring, next[0]!)]!);
    const exit = nearestIndex(ring, next[entry]!);
    out.push(ring.slice(0, exit + 1));
    back.push(ring.slice(exit));
  });
  return [...out, ...back.reverse()].flat().slice(0, -1);
}
