import { readFile } from 'node:fs/promises';
import { printable } from '../printable';
import type { Detection, Size } from '../types';
import { loadSharp } from './load-sharp';
import type { Pixels } from './pixels';

const MAX_CAPTION = 40;
const SIGNATURE = 'halfbox drawing';

function escapeXml(text: string): string {
  return text.replace(/[<>&]/g, (character) => `&#${character.charCodeAt(0)};`);
}

function drawDetection(
  { label, classId, score, box }: Detection,
  picture: Size,
): { outline: string; caption: string } {
  const fontSize = Math.max(11, Math.round((picture.width + picture.height) / 100));
  const line = Math.max(2, Math.round(fontSize / 7));
  // Steps of the golden angle keep neighbouring classes far apart in hue.
  const colour = `hsl(${Math.round(classId * 137.5) % 360}, 85%, 36%)`;
  const name = [...printable(label)].slice(0, MAX_CAPTION).join('');
  const words = `${name} ${score.toFixed(2)}`;
  // A monospaced font lets the caption's width follow from its length.
  const width = (words.length * 0.61 + 0.5) * fontSize;
  const height = fontSize * 1.35;
  const left = Math.max(0, Math.min(box.x1 - line / 2, picture.width - width));
  const top = box.y1 >= height ? box.y1 - height : box.y1;
  return {
    outline: `<rect x="${box.x1}" y="${box.y1}" width="${box.x2 - box.x1}"
      height="${box.y2 - box.y1}" fill="none" stroke="${colour}" stroke-width="${line}"/>`,
    caption: `<rect x="${left}" y="${top}" width="${width}" height="${height}" fill="${colour}"/>
      <text x="${left + fontSize / 4}" y="${top + fontSize}" fill="white" font-family="monospace"
      font-size="${fontSize}">${escapeXml(words)}</text>`,
  };
}

/** Encodes a decoded picture with its detections drawn on it, the best on top. */
export function draw(
  pixels: Pixels,
  detections: readonly Detection[],
  format: 'jpeg' | 'png',
): Promise<Uint8Array> {
  const { data, width, height, channels } = pixels;
  const shapes = detections.toReversed().map((detection) => drawDetection(detection, pixels));
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}">
    ${shapes.map(({ outline }) => outline).join('')}
    ${shapes.map(({ caption }) => caption).join('')}</svg>`;
  return loadSharp()(data, { raw: { width, height, channels }, limitInputPixels: false })
    .composite([{ input: Buffer.from(svg), limitInputPixels: false }])
    .withExif({ IFD0: { Software: SIGNATURE } })
    .toFormat(format, format === 'jpeg' ? { quality: 90 } : {})
    .toBuffer();
}

/** Whether a file is one that `draw` encoded. */
export async function isDrawing(path: string): Promise<boolean> {
  try {
    // By its bytes, since sharp caches what it has read from a path.
    const { exif } = await loadSharp()(await readFile(path)).metadata();
    return exif?.includes(SIGNATURE) ?? false;
  } catch {
    return false;
  }
}
