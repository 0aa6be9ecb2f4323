import { abridged, counted } from '../base/words';
import { readCocoFile } from './coco-file';
import { pairFiles } from './pair-files';
import { badAnnotations, type LabelledImage, type Truth } from './truth';

/** Only images that are both there and listed count. Nobody knows what is in one that is not listed. */
export async function readCocoTruth(path: string, files: readonly string[]): Promise<Truth> {
  const { images, categories } = await readCocoFile(path);
  const pairs = pairFiles(
    files,
    images.map(({ name }) => name),
    path,
  );
  const fileOf = new Map(pairs.map((image, i) => [image, files[i]!]));
  const present = images.flatMap(({ size, objects }, i): LabelledImage[] => {
    const file = fileOf.get(i);
    return file ? [{ file, size, objectsAt: () => objects }] : [];
  });
  const absent = images.filter((_, i) => !fileOf.has(i)).map(({ name }) => name);
  const unlisted = files.filter((_, i) => pairs[i] === undefined);
  if (present.length === 0) {
    throw badAnnotations(
      path,
      `it lists none of the images, such as ${files[0]}. It has ${abridged(absent, 2) || 'no images'}.`,
    );
  }
  const leftOut = (names: string[], reason: string): string[] =>
    names.length > 0
      ? [`Left out ${counted(names.length, 'image')} ${reason}: ${abridged(names, 3)}`]
      : [];
  return {
    categories: categories.map(({ name }) => name),
    images: present,
    warnings: [
      ...leftOut(absent, 'listed but not found'),
      ...leftOut(unlisted, 'not listed in the annotations'),
    ],
  };
}
