import type { Box, Point, RotatedBox } from '../base/types';

/** A point given along a rotated box's width and height, from its centre. */
export function pointOfRotated({ cx, cy, angle }: RotatedBox, along: number, down: number): Point {
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  return { x: cx + along * cos - down * sin, y: cy + along * sin + down * cos };
}

/** In Ultralytics' order, which starts at the bottom right of an unturned box and goes up. */
export function cornersOfRotated(box: RotatedBox): Point[] {
  const [x, y] = [box.width / 2, box.height / 2];
  return [
    pointOfRotated(box, x, y),
    pointOfRotated(box, x, -y),
    pointOfRotated(box, -x, -y),
    pointOfRotated(box, -x, y),
  ];
}

export const cornersOfBox = ({ x1, y1, x2, y2 }: Box): Point[] => [
  { x: x1, y: y1 },
  { x: x2, y: y1 },
  { x: x2, y: y2 },
  { x: x1, y: y2 },
];
