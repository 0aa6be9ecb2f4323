// One text file for each image, and a line in it for each object, as YOLO and DOTA have them.
import { basename } from 'node:path';
import { readTextFile } from '../base/files';
import { mapInOrder } from '../base/map-in-order';
import { abridged, counted } from '../base/words';
import { splitOf } from './layout';
import { isClassList } from './nearby-files';
import { pairWithLabels, stemOf } from './pair-files';
import { badAnnotations, type LabelledImage, leftOut, type Truth } from './truth';

const FILES_AT_ONCE = 16;

export interface LabelFolder {
  /** The folder or the data.yaml that was asked for. */
  path: string;
  images: readonly string[];
  /** For each image, its label file if it has one. At least one has. */
  pairs: (string | undefined)[];
  /** For each image, what that file holds. */
  texts: string[];
  /** Label files with no image. */
  strays: string[];
}

/** Exports have notes and lists of images among their labels. */
const NOTE_OR_LIST =
  /^(readme\b|licen[cs]e\b|(train|val|valid|trainval|test|test-dev)(20\d\d)?\.txt$)/i;
const isNoLabelFile = (file: string): boolean => NOTE_OR_LIST.test(basename(file));

export async function readLabelFolder(
  path: string,
  textFiles: readonly string[],
  images: readonly string[],
): Promise<LabelFolder> {
  const labelFiles = textFiles.filter((file) => !isClassList(file));
  const pairs = pairWithLabels(images, labelFiles, path).map((pair) => labelFiles[pair ?? -1]);
  const paired = new Set(pairs.filter((file) => file !== undefined));
  const others = labelFiles.filter((file) => !paired.has(file) && !isNoLabelFile(file));
  if (paired.size === 0) {
    const example = abridged(others, 1);
    throw badAnnotations(
      path,
      `it has no label file for any image, such as ${basename(stemOf(images[0]!))}.txt for ${images[0]}.` +
        `${example && ` It has ${example}.`} Give these images' own labels as the annotations.`,
    );
  }
  const texts: string[] = [];
  const read = async (file?: string): Promise<string> =>
    file ? readTextFile('label file', file) : '';
  for await (const text of mapInOrder(pairs, FILES_AT_ONCE, read)) texts.push(text);
  // The labels of another split are not missing their images.
  const splits = new Set([undefined, ...[...paired].map((file) => splitOf(file)?.split)]);
  const strays = others.filter((file) => splits.has(splitOf(file)?.split));
  return { path, images, pairs, texts, strays };
}

/** An image with no file has no objects. */
export function coverageOf(
  { pairs, strays }: LabelFolder,
  images: readonly LabelledImage[],
): Pick<Truth, 'counts' | 'warnings'> {
  const unlabelled = images.filter((_, i) => !pairs[i]).map(({ file }) => file);
  const warnings = leftOut(strays, 'label file', 'with no image');
  if (unlabelled.length > 0) {
    warnings.push(
      `There is no label file for ${unlabelled.length} of ${counted(images.length, 'image')}, ` +
        `so every detection there counts as false: ${abridged(unlabelled, 3)}`,
    );
  }
  const withObjects = images.filter(({ objects }) => objects.length > 0).length;
  const counts = {
    withObjects,
    empty: images.length - withObjects - unlabelled.length,
    unlabelled: unlabelled.length,
    notFound: strays.length,
  };
  return { counts, warnings };
}
