// Paints lines. The work goes with the part of a line that is on the canvas.
import type { Box, Point } from '../../base/types';
import type { Canvas, Rgb } from '../canvas';
import { blend, fillBox, OPAQUE } from './fill';

const clamp = (value: number, least: number, most: number): number =>
  Math.min(most, Math.max(least, value));

/** On whole pixels, which keeps it sharp. */
export function strokeBox(canvas: Canvas, box: Box, colour: Rgb, width: number): void {
  const thickness = Math.max(1, Math.round(width));
  const start = (edge: number): number => Math.round(edge - thickness / 2);
  const [x1, y1, right, bottom] = [start(box.x1), start(box.y1), start(box.x2), start(box.y2)];
  const [x2, y2] = [right + thickness, bottom + thickness];
  fillBox(canvas, { x1, y1, x2, y2: y1 + thickness }, colour);
  fillBox(canvas, { x1, y1: bottom, x2, y2 }, colour);
  fillBox(canvas, { x1, y1, x2: x1 + thickness, y2 }, colour);
  fillBox(canvas, { x1: right, y1, x2, y2 }, colour);
}

/** A pixel's opacity falls off with its centre's distance from the segment. */
function strokeSegment(canvas: Canvas, from: Point, to: Point, colour: Rgb, width: number): void {
  const reach = width / 2 + 0.5;
  const [dx, dy] = [to.x - from.x, to.y - from.y];
  const perSquaredLength = 1 / Math.max(dx * dx + dy * dy, Number.EPSILON);
  const bottom = Math.min(canvas.height, Math.max(from.y, to.y) + reach);
  for (let y = Math.max(0, Math.floor(Math.min(from.y, to.y) - reach)); y < bottom; y++) {
    const down = y + 0.5 - from.y;
    const a = dy === 0 ? 0 : dx * clamp((down - reach) / dy, 0, 1);
    const b = dy === 0 ? dx : dx * clamp((down + reach) / dy, 0, 1);
    const right = Math.min(canvas.width, from.x + Math.max(a, b) + reach);
    for (let x = Math.max(0, Math.floor(from.x + Math.min(a, b) - reach)); x < right; x++) {
      const across = x + 0.5 - from.x;
      const along = clamp((across * dx + down * dy) * perSquaredLength, 0, 1);
      const offX = across - along * dx;
      const offY = down - along * dy;
      const cover = reach - Math.sqrt(offX * offX + offY * offY);
      const at = 3 * (y * canvas.width + x);
      if (cover > 0)
        blend(canvas.data, at, at + 3, colour, (Math.min(1, cover) * OPAQUE + 0.5) | 0);
    }
  }
}

export function strokeLine(
  canvas: Canvas,
  points: readonly Point[],
  colour: Rgb,
  width: number,
): void {
  if (points.length === 1) strokeSegment(canvas, points[0]!, points[0]!, colour, width);
  for (let i = 1; i < points.length; i++)
    strokeSegment(canvas, points[i - 1]!, points[i]!, colour, width);
}
