// Draws detections on decoded pixels, and encodes the result.
import type { ImageFormat } from '../base/types';
import type { Budget } from './budget';
import { enlarged, toCanvas } from './canvas';
import { encode, expectEncoding } from './encode';
import { layOut, zoomed, zoomFor } from './layout';
import type { Mark, Style } from './marks';
import { paint, pixelsOf } from './paint/paint';
import { toPlainSvg } from './paint/plain-svg';
import type { Pixels } from './pixels';

export interface Drawing {
  marks: Mark[];
  style: Style;
  format: ImageFormat;
}

const [NANOSECONDS_PER_BOX, NANOSECONDS_PER_PAINTED_PIXEL] = [500_000, 10];

/** May paint on the pixels themselves. */
export async function render(
  pixels: Pixels,
  { marks, style, format }: Drawing,
  budget: Budget,
): Promise<Uint8Array> {
  budget.expect(marks.length * NANOSECONDS_PER_BOX);
  const zoom = zoomFor(pixels, marks, style);
  const size = { width: pixels.width * zoom, height: pixels.height * zoom };
  expectEncoding(size, format, budget);
  const overlay = layOut(
    marks.map((mark) => zoomed(mark, pixels, zoom)),
    size,
    style,
  );
  const svg = Object.keys(style).length === 0 ? toPlainSvg(overlay, size) : undefined;
  const canvas = zoom === 1 ? toCanvas(pixels) : enlarged(toCanvas(pixels), zoom);
  if (svg) return encode(canvas, format, budget, svg);

  for (const shape of overlay.shapes)
    budget.expect(pixelsOf(shape, size) * NANOSECONDS_PER_PAINTED_PIXEL);
  // A job that starts again must find its pixels unpainted.
  if (budget.mayStartAgain && canvas.data === pixels.data)
    canvas.data = new Uint8Array(pixels.data);
  await paint(canvas, overlay);
  return encode(canvas, format, budget);
}
