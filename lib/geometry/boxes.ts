import type { Box, Point } from '../base/types';

/** Of an inverted box, which stands for none, it is 0. */
export const area = ({ x1, y1, x2, y2 }: Box): number =>
  Math.max(0, x2 - x1) * Math.max(0, y2 - y1);

export const intersection = (a: Box, b: Box): Box => ({
  x1: Math.max(a.x1, b.x1),
  y1: Math.max(a.y1, b.y1),
  x2: Math.min(a.x2, b.x2),
  y2: Math.min(a.y2, b.y2),
});

export const hull = (a: Box, b: Box): Box => ({
  x1: Math.min(a.x1, b.x1),
  y1: Math.min(a.y1, b.y1),
  x2: Math.max(a.x2, b.x2),
  y2: Math.max(a.y2, b.y2),
});

export function iou(a: Box, b: Box): number {
  const shared = area(intersection(a, b));
  return shared && shared / (area(a) + area(b) - shared);
}

/** The share of `part` that lies in `whole`. */
export function shareInside(part: Box, whole: Box): number {
  const shared = area(intersection(part, whole));
  return shared && shared / area(part);
}

export const shifted = ({ x1, y1, x2, y2 }: Box, x: number, y: number): Box => ({
  x1: x1 + x,
  y1: y1 + y,
  x2: x2 + x,
  y2: y2 + y,
});

export const touches = (a: Box, b: Box): boolean =>
  a.x1 <= b.x2 && b.x1 <= a.x2 && a.y1 <= b.y2 && b.y1 <= a.y2;

export const cornersOfBox = ({ x1, y1, x2, y2 }: Box): Point[] => [
  { x: x1, y: y1 },
  { x: x2, y: y1 },
  { x: x2, y: y2 },
  { x: x1, y: y2 },
];

/** Left, top, width and height, as COCO has them. */
export type Rectangle = [x: number, y: number, width: number, height: number];

export const toRectangle = ({ x1, y1, x2, y2 }: Box): Rectangle => [x1, y1, x2 - x1, y2 - y1];
