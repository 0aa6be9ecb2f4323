import * as v from 'valibot';
import { invalid } from '../base/invalid';
import { check } from '../base/schemas';
import type { Point } from '../base/types';
import { offset, parting, type Segment } from './boundary';
import { POINT } from './options';

const CORNERS = v.array(POINT, 'an array of points');

/** Below this share of an edge's length, a corner's distance from that edge is rounding. */
const FLAT = 1e-9;

const squaredLength = ({ from, to }: Segment): number =>
  (to.x - from.x) ** 2 + (to.y - from.y) ** 2;

const cross = (a: Segment, b: Segment): boolean => parting(a, b) < 0 && parting(b, a) < 0;

/** Checks a polygon. A corner may be repeated, as GeoJSON repeats the first. */
export function toEdges(polygon: readonly Point[]): Segment[] {
  const corners = check('polygon', CORNERS, polygon);
  const edges = corners
    .map((to, i) => ({ from: corners.at(i - 1) ?? to, to }))
    .filter((edge) => squaredLength(edge) > 0);
  const [first] = edges;
  if (!first || corners.every((at) => Math.abs(offset(first, at)) <= FLAT * squaredLength(first)))
    throw invalid('polygon', 'three or more points that are not on one line', polygon);
  const crossed = edges.find((edge) => edges.some((other) => cross(edge, other)));
  if (crossed)
    throw invalid('polygon', 'in order around the zone, but an edge crosses another', crossed.to);
  return edges;
}

/** By the even-odd rule. A point on an edge that two zones share is in only one of them. */
export function contains(edges: readonly Segment[], point: Point): boolean {
  let isInside = false;
  for (const edge of edges) {
    const { from, to } = edge;
    if (from.y > point.y !== to.y > point.y && offset(edge, point) * (to.y - from.y) > 0)
      isInside = !isInside;
  }
  return isInside;
}
