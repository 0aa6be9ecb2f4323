// A million objects would take seconds to copy from a worker. One array of numbers is handed over at once.
import type { Rectangle } from '../geometry/boxes';
import type { LabelledImage, TrueObject } from './truth';

const PER_OBJECT = 7;

export interface PackedImages {
  files: string[];
  /** Where each image's numbers start, and where the last one's end. */
  starts: Uint32Array;
  /** For each image, its width and height or zeros, and then its objects. */
  numbers: Float64Array<ArrayBuffer>;
}

export function packImages(images: readonly LabelledImage[]): PackedImages {
  const starts = new Uint32Array(images.length + 1);
  images.forEach(
    ({ objects }, i) => (starts[i + 1] = starts[i]! + 2 + PER_OBJECT * objects.length),
  );
  const numbers = new Float64Array(starts.at(-1)!);
  for (const [i, { size, objects }] of images.entries()) {
    if (size) numbers.set([size.width, size.height], starts[i]);
    for (const [j, { category, area, isCrowd, rectangle }] of objects.entries())
      numbers.set([category, area, Number(isCrowd), ...rectangle], starts[i]! + 2 + PER_OBJECT * j);
  }
  return { files: images.map(({ file }) => file), starts, numbers };
}

export function unpackImage({ files, starts, numbers }: PackedImages, i: number): LabelledImage {
  const [width = 0, height = 0] = numbers.subarray(starts[i]);
  const objects: TrueObject[] = [];
  for (let at = starts[i]! + 2; at < starts[i + 1]!; at += PER_OBJECT) {
    const [category = 0, area = 0, crowd, ...rectangle] = numbers.subarray(at, at + PER_OBJECT);
    objects.push({ category, area, isCrowd: crowd === 1, rectangle: rectangle as Rectangle });
  }
  return { file: files[i]!, size: width > 0 ? { width, height } : undefined, objects };
}
