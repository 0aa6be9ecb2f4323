// Paints an overlay on raw pixels, in place. The work goes with the area painted, not the image's.
import type { Point, Size } from '../../base/types';
import { cornersOfBox } from '../../geometry/boxes';
import { areaOfSpans } from '../../geometry/spans';
import type { Canvas } from '../canvas';
import { blur } from './blur';
import { paintCaptions } from './captions';
import { tint } from './fill';
import type { Overlay, Shape } from './overlay';
import { strokeBox, strokeLine } from './stroke';

function paintShape(canvas: Canvas, shape: Shape): void {
  switch (shape.kind) {
    case 'blur':
      return blur(canvas, shape.spans);
    case 'tint':
      return tint(canvas, shape.spans, shape.colour, shape.opacity);
    case 'box':
      return strokeBox(canvas, shape.box, shape.colour, shape.width);
    case 'line':
      return strokeLine(canvas, shape.points, shape.colour, shape.width);
  }
}

/** It waits, and loads sharp, only for text that this thread has not painted lately. */
export async function paint(canvas: Canvas, { shapes, captions }: Overlay): Promise<void> {
  for (const shape of shapes) paintShape(canvas, shape);
  await paintCaptions(canvas, captions);
}

/** Roughly how many pixels a shape covers. */
export function pixelsOf(shape: Shape, image: Size): number {
  if ('spans' in shape) return areaOfSpans(shape.spans, image);
  const points = shape.kind === 'box' ? cornersOfBox(shape.box) : shape.points;
  const lengthFrom = ({ x, y }: Point, i: number): number => {
    const next = points[(i + 1) % points.length]!;
    return Math.min(Math.hypot(next.x - x, next.y - y), image.width + image.height);
  };
  const length = points.reduce((sum, point, i) => sum + lengthFrom(point, i), shape.width);
  return length * (shape.width + 1);
}
