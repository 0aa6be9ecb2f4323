import type { Box, Point, RotatedBox } from '../base/types';

export function cornersOf({ cx, cy, width, height, angle }: RotatedBox): Point[] {
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  return [
    [-1, -1],
    [1, -1],
    [1, 1],
    [-1, 1],
  ].map(([along = 0, across = 0]) => ({
    x: cx + (along * width * cos - across * height * sin) / 2,
    y: cy + (along * width * sin + across * height * cos) / 2,
  }));
}

export function boxAround(points: readonly Point[]): Box {
  const [xs, ys] = [points.map(({ x }) => x), points.map(({ y }) => y)];
  return { x1: Math.min(...xs), y1: Math.min(...ys), x2: Math.max(...xs), y2: Math.max(...ys) };
}

/** The smallest box at this angle that holds the points. */
export function rotatedBoxAround(points: readonly Point[], angle: number): RotatedBox {
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  const { x1, y1, x2, y2 } = boxAround(
    points.map(({ x, y }) => ({ x: x * cos + y * sin, y: y * cos - x * sin })),
  );
  const [along, across] = [(x1 + x2) / 2, (y1 + y2) / 2];
  const [cx, cy] = [along * cos - across * sin, along * sin + across * cos];
  return { cx, cy, width: x2 - x1, height: y2 - y1, angle };
}

function covarianceOf({ width, height, angle }: RotatedBox): Record<'xx' | 'yy' | 'xy', number> {
  const [along, across] = [width ** 2 / 12, height ** 2 / 12];
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  return {
    xx: along * cos ** 2 + across * sin ** 2,
    yy: along * sin ** 2 + across * cos ** 2,
    xy: (along - across) * cos * sin,
  };
}

/**
 * Ultralytics' overlap of rotated boxes, from 0 to 1: one less the Hellinger distance of the two
 * normal distributions that have the boxes' centres and covariances.
 */
export function probIou(a: RotatedBox, b: RotatedBox): number {
  const [first, second] = [covarianceOf(a), covarianceOf(b)];
  const [xx, yy, xy] = [first.xx + second.xx, first.yy + second.yy, first.xy + second.xy];
  const [x, y] = [a.cx - b.cx, a.cy - b.cy];
  const determinant = xx * yy - xy ** 2;
  const distance = (xx * y ** 2 + yy * x ** 2 - 2 * xy * x * y) / (4 * determinant);
  const likeness = Math.abs(a.width * a.height * b.width * b.height) / (36 * determinant);
  return 1 - Math.sqrt(1 - Math.min(1, Math.exp(-distance) * Math.sqrt(likeness))) || 0;
}
