// Draws detections on decoded pixels, and encodes the result.
import { HalfboxError } from '../base/errors';
import { printable } from '../base/printable';
import type { Detection, DrawOptions, Size } from '../base/types';
import { type Budget, isDamage } from './budget';
import { loadSharp } from './load-sharp';
import type { Pixels } from './pixels';

export const SIGNATURE = 'halfbox drawing';
const MAX_CAPTION = 40;
const LEAST_FONT = 12;
/** In font sizes. A monospaced font lets a caption's width follow from its text. */
const [LETTER_WIDTH, CAPTION_HEIGHT] = [0.61, 1.35];
const WIDE_LETTER =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{Emoji_Presentation}]/gu;
/** Only an image whose longer side is under this is enlarged to hold its captions. */
const TINY_SIDE = 400;

export type Format = Required<DrawOptions>['format'];

const ENCODERS: Record<Format, { maxSide: number; nanosecondsPerPixel: number }> = {
  jpeg: { maxSide: 65500, nanosecondsPerPixel: 50 },
  png: { maxSide: 2 ** 20, nanosecondsPerPixel: 80 },
  webp: { maxSide: 16383, nanosecondsPerPixel: 150 },
};
const [NANOSECONDS_PER_BOX, NANOSECONDS_PER_ROW] = [500_000, 20_000];

function escapeXml(text: string): string {
  return text.replace(/[<>&]/g, (character) => `&#${character.charCodeAt(0)};`);
}

function captionOf({ label, score }: Detection): { words: string; length: number } {
  // A letter may take two code units.
  const start = printable(label.slice(0, 2 * MAX_CAPTION));
  const words = `${[...start].slice(0, MAX_CAPTION).join('')} ${score.toFixed(2)}`;
  return { words, length: [...words.replace(WIDE_LETTER, '..')].length * LETTER_WIDTH + 0.5 };
}

function drawDetection(
  detection: Detection,
  image: Size,
  zoom: number,
): { outline: string; caption: string } {
  const { box, classId } = detection;
  const [x1 = 0, y1 = 0, x2 = 0, y2 = 0] = [box.x1, box.y1, box.x2, box.y2].map(
    (edge) => edge * zoom,
  );
  const { words, length } = captionOf(detection);
  // Legible with the whole image on a screen, but smaller where it would bury a small object.
  const full = (image.width + image.height) / 100;
  const fitting = Math.min(
    full,
    Math.max(full / 2, (x2 - x1) / length),
    image.width / length,
    image.height / CAPTION_HEIGHT,
  );
  const fontSize = Math.max(LEAST_FONT, Math.floor(fitting));
  const line = Math.max(2, Math.round(fontSize / 7));
  // Steps of the golden angle keep neighbouring classes far apart in hue. White reads on all of them.
  const colour = `hsl(${Math.round(classId * 137.5) % 360}, 85%, 29%)`;
  const [width, height] = [length * fontSize, CAPTION_HEIGHT * fontSize];
  const left = Math.max(0, Math.min(x1 - line / 2, image.width - width));
  const top = Math.max(0, Math.min(y1 >= height ? y1 - height : y1, image.height - height));
  return {
    outline: `<rect x="${x1}" y="${y1}" width="${x2 - x1}" height="${y2 - y1}"
      fill="none" stroke="${colour}" stroke-width="${line}"/>`,
    caption: `<rect x="${left}" y="${top}" width="${width}" height="${height}" fill="${colour}"/>
      <text x="${left + fontSize / 4}" y="${top + fontSize}" fill="white" font-family="monospace"
      font-size="${fontSize}">${escapeXml(words)}</text>`,
  };
}

function zoomFor({ width, height }: Size, detections: readonly Detection[]): number {
  if (detections.length === 0 || Math.max(width, height) >= TINY_SIDE) return 1;
  const longest = detections.reduce((most, each) => Math.max(most, captionOf(each).length), 0);
  const needed = LEAST_FONT * Math.max(longest / width, CAPTION_HEIGHT / height);
  return Math.min(Math.ceil(needed), Math.floor((4 * TINY_SIDE) / Math.max(width, height)));
}

function toRgb({ data, width, height, channels, stride, order }: Pixels): Uint8Array {
  if (channels === 3 && order === 'rgb' && stride === 3 * width) return data;
  const [red, green, blue] = channels === 1 ? [0, 0, 0] : order === 'rgb' ? [0, 1, 2] : [2, 1, 0];
  const rgb = new Uint8Array(width * height * 3);
  for (let y = 0, to = 0; y < height; y++) {
    for (let x = 0, from = y * stride; x < width; x++, from += channels) {
      rgb[to++] = data[from + red]!;
      rgb[to++] = data[from + green]!;
      rgb[to++] = data[from + blue]!;
    }
  }
  return rgb;
}

/** The best detection lies on top. */
export async function render(
  pixels: Pixels,
  detections: readonly Detection[],
  format: Format,
  budget: Budget,
): Promise<Uint8Array> {
  budget.expect(detections.length * NANOSECONDS_PER_BOX);
  const zoom = zoomFor(pixels, detections);
  const size = { width: pixels.width * zoom, height: pixels.height * zoom };
  const tooLarge = (reason: string): HalfboxError =>
    new HalfboxError(
      'IMAGE_TOO_LARGE',
      `Cannot draw ${size.width} × ${size.height} pixels as ${format}: ${reason}`,
    );
  const { maxSide, nanosecondsPerPixel } = ENCODERS[format];
  const side = Math.max(size.width, size.height);
  if (side > maxSide) throw tooLarge(`a side may have at most ${maxSide}. Shrink the image.`);
  budget.expect(size.width * size.height * nanosecondsPerPixel + side * NANOSECONDS_PER_ROW);

  const shapes = detections.toReversed().map((detection) => drawDetection(detection, size, zoom));
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="${size.width}" height="${size.height}">
    ${shapes.map(({ outline }) => outline).join('')}
    ${shapes.map(({ caption }) => caption).join('')}</svg>`;
  const raw = { width: pixels.width, height: pixels.height, channels: 3 } as const;
  const drawing = loadSharp()(toRgb(pixels), { raw, limitInputPixels: false })
    .resize({ ...size, kernel: 'nearest' })
    .composite([{ input: Buffer.from(svg), limitInputPixels: false, unlimited: true }])
    .removeAlpha()
    .withExif({ IFD0: { Software: SIGNATURE } })
    .toFormat(format, format === 'png' ? {} : { quality: 90 });
  try {
    return (await budget.limit(drawing, (each) => each.toUint8Array())).data;
  } catch (error) {
    if (!isDamage(error)) throw error;
    throw tooLarge('it is too large, or has too many boxes. Shrink the image, or draw fewer.');
  }
}
