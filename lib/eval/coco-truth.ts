import { abridged, counted } from '../base/words';
import { matchByName } from './categories';
import { readCocoFile } from './coco-file';
import { pairWithCoco } from './pair-files';
import { badAnnotations, type LabelledImage, leftOut, type Truth } from './truth';
import type { ShapeName } from './types';

/** Converters that do not know an area write 0 or 1, or the box's share of the image. */
function mendAreas(images: readonly LabelledImage[]): string[] {
  let count = 0;
  for (const object of images.flatMap(({ objects }) => objects)) {
    const boxArea = object.rectangle[2] * object.rectangle[3];
    if (object.area > 1 || boxArea <= (object.area === 0 ? 0 : 32 ** 2)) continue;
    object.area = boxArea;
    count++;
  }
  const warning = `The area of ${counted(count, 'object')} is 1 or less, so the box's area gave the size.`;
  return count > 0 ? [warning] : [];
}

/** They stay, so that the figures are those of pycocotools. */
function warnOfRepeats(images: readonly LabelledImage[]): string[] {
  const repeating = images.filter(({ objects }) => {
    const keys = objects.map(({ category, rectangle }) => `${category},${rectangle.join()}`);
    return new Set(keys).size < keys.length;
  });
  const files = repeating.map(({ file }) => file);
  const warning = `Annotations are repeated in ${counted(files.length, 'image')}, and each repeat counts as another object to find: ${abridged(files, 3)}`;
  return files.length > 0 ? [warning] : [];
}

/** Only images that are both there and listed count. Nobody knows what is in one that is not listed. */
export async function readCocoTruth(
  path: string,
  files: readonly string[],
  labels: readonly string[],
  shapes?: ShapeName,
): Promise<Truth> {
  const { images, categories } = await readCocoFile(path, shapes);
  const names = images.map(({ name }) => name);
  const pairs = pairWithCoco(files, names, path);
  const fileOf = new Map(pairs.map((image, i) => [image, files[i]!]));
  const present = images.flatMap(({ size, objects }, i): LabelledImage[] => {
    const file = fileOf.get(i);
    return file ? [{ file, size, objects }] : [];
  });
  const absent = names.filter((_, i) => !fileOf.has(i));
  const unlisted = files.filter((_, i) => pairs[i] === undefined);
  if (present.length === 0) {
    throw badAnnotations(
      path,
      `it lists none of the images, such as ${files[0]}. It has ${abridged(absent, 2) || 'no images'}. ` +
        'Give the images and the annotations of one split.',
    );
  }
  const withObjects = present.filter(({ objects }) => objects.length > 0).length;
  return {
    format: 'coco',
    annotations: path,
    namesFrom: path,
    categories: categories.map(({ name }) => name),
    categoryOf: matchByName(path, categories, labels),
    images: present,
    counts: {
      withObjects,
      empty: present.length - withObjects,
      unlabelled: unlisted.length,
      notFound: absent.length,
    },
    repeated: 0,
    warnings: [
      ...leftOut(absent, 'image', 'listed but not found'),
      ...leftOut(unlisted, 'image', 'not listed in the annotations'),
      ...mendAreas(present),
      ...warnOfRepeats(present),
    ],
  };
}
