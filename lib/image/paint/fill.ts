// Colours areas of a canvas.
import type { Box } from '../../base/types';
import { eachSpan, type Spans } from '../../geometry/spans';
import type { Canvas, Rgb } from '../canvas';

export const OPAQUE = 256;

/** Lays a colour over the pixels from byte `start` to byte `end`. `alpha` is a whole number. */
export function blend(
  data: Uint8Array,
  start: number,
  end: number,
  colour: Rgb,
  alpha: number,
): void {
  const kept = OPAQUE - alpha;
  const red = colour[0] * alpha + OPAQUE / 2;
  const green = colour[1] * alpha + OPAQUE / 2;
  const blue = colour[2] * alpha + OPAQUE / 2;
  for (let at = start; at < end; at += 3) {
    data[at] = (data[at]! * kept + red) >> 8;
    data[at + 1] = (data[at + 1]! * kept + green) >> 8;
    data[at + 2] = (data[at + 2]! * kept + blue) >> 8;
  }
}

export function tint(canvas: Canvas, spans: Spans, colour: Rgb, opacity: number): void {
  const { data, width } = canvas;
  const alpha = Math.round(opacity * OPAQUE);
  eachSpan(spans, canvas, (y, x1, x2) =>
    blend(data, 3 * (y * width + x1), 3 * (y * width + x2), colour, alpha),
  );
}

/** Its edges are whole numbers. */
export function fillBox({ data, width, height }: Canvas, box: Box, colour: Rgb): void {
  const [x1, x2] = [Math.max(0, box.x1), Math.min(width, box.x2)];
  for (let y = Math.max(0, box.y1); y < Math.min(height, box.y2); y++)
    blend(data, 3 * (y * width + x1), 3 * (y * width + x2), colour, OPAQUE);
}
