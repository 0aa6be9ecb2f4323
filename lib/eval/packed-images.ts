// A million objects would take seconds to copy from a worker. Flat arrays are handed over at once.
import { deserialize, serialize } from 'node:v8';
import type { Rectangle } from '../geometry/boxes';
import type { Shape } from './shapes';
import type { LabelledImage, TrueObject } from './truth';

const PER_OBJECT = 7;
const [CROWD, DIFFICULT] = [1, 2];

export interface PackedImages {
  files: string[];
  /** Where each image's numbers start, and where the last one's end. */
  starts: Uint32Array;
  /** For each image, its width and height or zeros, and then its objects. */
  numbers: Float64Array<ArrayBuffer>;
  /** The same for the bytes of `shapes`. */
  shapeStarts: Float64Array;
  /** For each image that has any, its objects' shapes, serialised. */
  shapes: Uint8Array<ArrayBuffer>;
}

function packShapes(
  images: readonly LabelledImage[],
): Pick<PackedImages, 'shapes' | 'shapeStarts'> {
  const parts = images.map(({ objects }) =>
    objects.some(({ shape }) => shape) ? serialize(objects.map(({ shape }) => shape)) : [],
  );
  const shapeStarts = new Float64Array(images.length + 1);
  parts.forEach(({ length }, i) => (shapeStarts[i + 1] = shapeStarts[i]! + length));
  const shapes = new Uint8Array(shapeStarts.at(-1)!);
  parts.forEach((part, i) => shapes.set(part, shapeStarts[i]));
  return { shapes, shapeStarts };
}

export function packImages(images: readonly LabelledImage[]): PackedImages {
  const starts = new Uint32Array(images.length + 1);
  images.forEach(
    ({ objects }, i) => (starts[i + 1] = starts[i]! + 2 + PER_OBJECT * objects.length),
  );
  const numbers = new Float64Array(starts.at(-1)!);
  for (const [i, { size, objects }] of images.entries()) {
    if (size) numbers.set([size.width, size.height], starts[i]);
    for (const [j, { category, area, isCrowd, isDifficult, rectangle }] of objects.entries()) {
      const kind = isCrowd ? CROWD : isDifficult ? DIFFICULT : 0;
      numbers.set([category, area, kind, ...rectangle], starts[i]! + 2 + PER_OBJECT * j);
    }
  }
  return { files: images.map(({ file }) => file), starts, numbers, ...packShapes(images) };
}

export function unpackImage(packed: PackedImages, i: number): LabelledImage {
  const { files, starts, numbers, shapeStarts } = packed;
  const [width = 0, height = 0] = numbers.subarray(starts[i]);
  const bytes = packed.shapes.subarray(shapeStarts[i], shapeStarts[i + 1]);
  const shapes = bytes.length > 0 ? (deserialize(bytes) as (Shape | undefined)[]) : [];
  const objects: TrueObject[] = [];
  for (let at = starts[i]! + 2; at < starts[i + 1]!; at += PER_OBJECT) {
    const [category = 0, area = 0, kind, ...rectangle] = numbers.subarray(at, at + PER_OBJECT);
    objects.push({
      category,
      area,
      isCrowd: kind === CROWD,
      isDifficult: kind === DIFFICULT,
      rectangle: rectangle as Rectangle,
      shape: shapes[objects.length],
    });
  }
  return { file: files[i]!, size: width > 0 ? { width, height } : undefined, objects };
}
