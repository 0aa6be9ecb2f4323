// Copies each detection's pixels out of an image.
import { HalfboxError } from '../base/errors';
import { invalid } from '../base/invalid';
import type { Crop, ImageFormat, RotatedBox, Size } from '../base/types';
import { cornersOf } from '../geometry/rotated';
import { eachSpan, type Spans } from '../geometry/spans';
import type { Budget } from './budget';
import { type Canvas, toCanvas } from './canvas';
import { encode, expectEncoding } from './encode';
import type { Mark } from './marks';
import { MAX_PIXELS, type Pixels } from './pixels';

export interface Cropping {
  marks: Mark[];
  padding: number;
  cutOut: boolean;
  format?: ImageFormat;
  maxPixels: number;
}

const NANOSECONDS_PER_PIXEL = { upright: 5, rotated: 40 };
const NANOSECONDS_PER_FILE = 2e6;

/** `x` and `y` are where its top left corner lies in the image, and it turns about that point. */
type Window = Omit<Crop, 'data' | 'channels'> & { angle?: number };

function rotatedWindow(box: RotatedBox, padding: number): Window {
  const side = (length: number): number => Math.max(1, Math.round(length + 2 * padding));
  const [width, height] = [side(box.width), side(box.height)];
  const [topLeft] = cornersOf({ ...box, width, height });
  return { ...topLeft!, width, height, angle: box.angle };
}

/** A box that has been clipped to nothing at the image's edge still gets a pixel. */
function uprightWindow({ box }: Mark, index: number, padding: number, image: Size): Window {
  const range = (from: number, to: number, limit: number): [start: number, length: number] => {
    if (from > to || to < 0 || from > limit) {
      const expected = `a box in the image of ${image.width} × ${image.height} pixels`;
      throw invalid(`detections.${index}.box`, expected, box);
    }
    const start = Math.min(limit - 1, Math.max(0, Math.floor(from - padding)));
    return [start, Math.max(1, Math.min(limit, Math.ceil(to + padding)) - start)];
  };
  const [x, width] = range(box.x1, box.x2, image.width);
  const [y, height] = range(box.y1, box.y2, image.height);
  return { x, y, width, height };
}

function copyWindow(canvas: Canvas, { x, y, width, height }: Window): Uint8Array {
  const data = new Uint8Array(3 * width * height);
  for (let row = 0; row < height; row++) {
    const from = 3 * ((y + row) * canvas.width + x);
    data.set(canvas.data.subarray(from, from + 3 * width), 3 * row * width);
  }
  return data;
}

/** All else is transparent and black, so that nothing of it shows where alpha is ignored. */
function copySpans(
  canvas: Canvas,
  { x: left, y: top, width, height }: Window,
  spans: Spans,
): Uint8Array {
  const data = new Uint8Array(4 * width * height);
  eachSpan(spans, canvas, (y, x1, x2) => {
    if (y < top || y >= top + height) return;
    for (let x = Math.max(x1, left); x < Math.min(x2, left + width); x++) {
      const from = 3 * (y * canvas.width + x);
      const to = 4 * ((y - top) * width + x - left);
      for (let i = 0; i < 3; i++) data[to + i] = canvas.data[from + i]!;
      data[to + 3] = 255;
    }
  });
  return data;
}

/** Interpolates linearly. What lies outside the image is black. */
function straighten({ data: source, ...image }: Canvas, window: Window, angle: number): Uint8Array {
  const data = new Uint8Array(3 * window.width * window.height);
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  for (let down = 0.5, to = 0; down < window.height; down++) {
    for (let along = 0.5; along < window.width; along++, to += 3) {
      const x = window.x + along * cos - down * sin;
      const y = window.y + along * sin + down * cos;
      if (x < 0 || y < 0 || x > image.width || y > image.height) continue;
      const column = Math.max(0, x - 0.5);
      const row = Math.max(0, y - 0.5);
      const right = column < image.width - 1 ? 3 : 0;
      const below = row < image.height - 1 ? 3 * image.width : 0;
      const xShare = column - Math.floor(column);
      const yShare = row - Math.floor(row);
      let at = 3 * (Math.floor(row) * image.width + Math.floor(column));
      for (let i = 0; i < 3; i++, at++) {
        const upper = source[at]! * (1 - xShare) + source[at + right]! * xShare;
        const lower = source[at + below]! * (1 - xShare) + source[at + below + right]! * xShare;
        data[to + i] = upper + (lower - upper) * yShare + 0.5;
      }
    }
  }
  return data;
}

function cut(canvas: Canvas, window: Window, spans: Spans | undefined): Crop {
  const { angle, ...place } = window;
  if (spans) return { data: copySpans(canvas, window, spans), ...place, channels: 4 };
  const data = angle === undefined ? copyWindow(canvas, window) : straighten(canvas, window, angle);
  return { data, ...place, channels: 3 };
}

function checkTotal(windows: readonly Window[], maxPixels: number): void {
  const total = windows.reduce((sum, { width, height }) => sum + width * height, 0);
  const limit = Math.max(maxPixels, MAX_PIXELS);
  if (total <= limit) return;
  const message = `The crops have ${total} pixels in all, which is over the limit of ${limit}.`;
  throw new HalfboxError('IMAGE_TOO_LARGE', `${message} Take fewer at once, or raise maxPixels.`);
}

/** With a format, each `data` holds a file. */
export async function cropAll(
  pixels: Pixels,
  { marks, padding, cutOut, format, maxPixels }: Cropping,
  budget: Budget,
): Promise<Crop[]> {
  const windows = marks.map((mark, i) =>
    mark.rotated && !cutOut
      ? rotatedWindow(mark.rotated, padding)
      : uprightWindow(mark, i, padding, pixels),
  );
  checkTotal(windows, maxPixels);
  for (const window of windows) {
    const kind = window.angle === undefined ? 'upright' : 'rotated';
    budget.expect(window.width * window.height * NANOSECONDS_PER_PIXEL[kind]);
    if (!format) continue;
    budget.expect(NANOSECONDS_PER_FILE);
    expectEncoding(window, format, budget);
  }
  const canvas = toCanvas(pixels);
  const crops: Crop[] = [];
  for (const [i, window] of windows.entries()) {
    const crop = cut(canvas, window, cutOut ? marks[i]!.spans : undefined);
    crops.push(format ? { ...crop, data: await encode(crop, format, budget) } : crop);
  }
  return crops;
}
