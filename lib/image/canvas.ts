import type { Size } from '../base/types';
import type { Pixels } from './pixels';

export type Rgb = readonly [red: number, green: number, blue: number];

/** RGB pixels with no gaps between their rows. */
export interface Canvas extends Size {
  data: Uint8Array;
}

/** Shares the pixels' memory where they have that form already. */
export function toCanvas({ data, width, height, channels, stride, order }: Pixels): Canvas {
  if (channels === 3 && order === 'rgb' && stride === 3 * width) return { data, width, height };
  const [red, green, blue] = channels === 1 ? [0, 0, 0] : order === 'rgb' ? [0, 1, 2] : [2, 1, 0];
  const rgb = new Uint8Array(width * height * 3);
  for (let y = 0, to = 0; y < height; y++) {
    for (let x = 0, from = y * stride; x < width; x++, from += channels) {
      rgb[to++] = data[from + red]!;
      rgb[to++] = data[from + green]!;
      rgb[to++] = data[from + blue]!;
    }
  }
  return { data: rgb, width, height };
}

/** A copy in which each pixel is a square of `zoom` by `zoom`. */
export function enlarged(canvas: Canvas, zoom: number): Canvas {
  const [width, height] = [canvas.width * zoom, canvas.height * zoom];
  const data = new Uint8Array(width * height * 3);
  for (let y = 0, to = 0; y < height; y++) {
    for (let x = 0; x < width; x++) {
      const from = 3 * (Math.floor(y / zoom) * canvas.width + Math.floor(x / zoom));
      for (let i = 0; i < 3; i++) data[to++] = canvas.data[from + i]!;
    }
  }
  return { data, width, height };
}
