// One text file for each image, and a line in it for each object.
import { basename, dirname } from 'node:path';
import { messageOf } from '../base/errors';
import { readTextFile } from '../base/files';
import { mapInOrder } from '../base/map-in-order';
import { abridged, counted } from '../base/words';
import type { DataYaml } from './data-yaml';
import { parseClassNames } from './label-file';
import { isWithin, splitOf } from './layout';
import { findClassList, isClassList } from './nearby-files';
import { pairWithLabels, stemOf } from './pair-files';
import { badAnnotations, leftOut, type Truth } from './truth';
import { type ClassNames, matchYoloClasses } from './yolo-classes';
import { guessKeypoints, parseRows, toObject } from './yolo-lines';

const FILES_AT_ONCE = 16;

export interface YoloSource {
  /** The folder or the data.yaml that was asked for. */
  path: string;
  /** Every text file that may hold labels. */
  texts: string[];
  yaml?: DataYaml;
}

/** Exports have notes and lists of images among their labels. */
const NOTE_OR_LIST =
  /^(readme\b|licen[cs]e\b|(train|val|valid|trainval|test|test-dev)(20\d\d)?\.txt$)/i;
const isNoLabelFile = (file: string): boolean => NOTE_OR_LIST.test(basename(file));

/** A classes.txt among the labels comes before a data.yaml that was only found near them. */
async function readNames(
  { path, texts, yaml }: YoloSource,
  labelFile: string,
  used: readonly number[],
): Promise<{ names?: ClassNames; warnings: string[] }> {
  const isGiven = yaml?.file === path;
  const described: ClassNames | undefined = yaml?.names && {
    file: yaml.file,
    names: yaml.names,
    origin: isGiven ? 'given' : 'nearby',
  };
  const lists = texts.filter(isClassList).sort((a, b) => b.length - a.length);
  const inside = lists.find((list) => isWithin(labelFile, dirname(list))) ?? lists[0];
  const file = inside ?? (described ? undefined : await findClassList(dirname(labelFile)));
  if (!file) return { names: described, warnings: [] };
  let text: string;
  try {
    text = await readTextFile('label file', file);
  } catch (error) {
    if (inside) throw error;
    return { warnings: [`Ignored a list of classes. ${messageOf(error)}`] };
  }
  const { names, warnings } = parseClassNames(file, text, used);
  if (names.length === 0) return { names: described, warnings: [`Ignored the empty ${file}.`] };
  const listed: ClassNames = { file, names, origin: inside ? 'list' : 'nearby' };
  const chosen = isGiven && described ? described : listed;
  if (described && described.names.join('\n') !== names.join('\n'))
    warnings.push(`${file} and ${described.file} name other classes. ${chosen.file} was used.`);
  return { names: chosen, warnings };
}

/** An image with no file has no objects. */
export async function readYoloTruth(
  source: YoloSource,
  files: readonly string[],
  labels: readonly string[],
): Promise<Truth> {
  const { path, yaml } = source;
  const labelFiles = source.texts.filter((file) => !isClassList(file));
  const pairs = pairWithLabels(files, labelFiles, path).map((pair) => labelFiles[pair ?? -1]);
  const paired = new Set(pairs.filter((file) => file !== undefined));
  const [first] = paired;
  if (!first) {
    const others = abridged(
      labelFiles.filter((file) => !isNoLabelFile(file)),
      1,
    );
    throw badAnnotations(
      path,
      `it has no label file for any image, such as ${basename(stemOf(files[0]!))}.txt for ${files[0]}.` +
        `${others && ` It has ${others}.`} Give these images' own labels as the annotations.`,
    );
  }

  const parsed: ReturnType<typeof parseRows>[] = [];
  const read = async (file: string | undefined): Promise<ReturnType<typeof parseRows>> =>
    parseRows(file ?? '', file ? await readTextFile('label file', file) : '');
  for await (const each of mapInOrder(pairs, FILES_AT_ONCE, read)) parsed.push(each);
  const rows = parsed.flatMap((each) => each.rows);
  const keypoints = yaml?.keypointValues
    ? { values: yaml.keypointValues, warnings: [] }
    : guessKeypoints(rows);
  const images = files.map((file, i) => ({
    file,
    objects: parsed[i]!.rows.map((row) => toObject(row, keypoints.values)),
  }));

  const firstOfClass = new Map(rows.toReversed().map((row) => [row.classId, row]));
  const named = await readNames(source, first, [...firstOfClass.keys()]);
  const { merged, ...classes } = matchYoloClasses([...firstOfClass.values()], named.names, labels);
  for (const object of images.flatMap(({ objects }) => objects))
    object.category = merged?.[object.category] ?? object.category;

  // The labels of another split are not missing their images.
  const splits = new Set([undefined, ...[...paired].map((file) => splitOf(file)?.split)]);
  const strays = labelFiles.filter(
    (file) => !paired.has(file) && !isNoLabelFile(file) && splits.has(splitOf(file)?.split),
  );
  const unlabelled = files.filter((_, i) => !pairs[i]);
  const repeating = pairs.filter((file, i): file is string => parsed[i]!.repeated > 0);
  const repeated = parsed.reduce((sum, each) => sum + each.repeated, 0);
  const warnings = [
    ...(yaml?.warnings ?? []),
    ...named.warnings,
    ...classes.warnings,
    ...keypoints.warnings,
    ...leftOut(strays, 'label file', 'with no image'),
  ];
  if (unlabelled.length > 0) {
    warnings.push(
      `There is no label file for ${unlabelled.length} of ${counted(files.length, 'image')}, ` +
        `so every detection there counts as false: ${abridged(unlabelled, 3)}`,
    );
  }
  if (repeated > 0)
    warnings.push(`Left out ${counted(repeated, 'repeated line')} in ${abridged(repeating, 3)}`);
  const withObjects = images.filter(({ objects }) => objects.length > 0).length;
  const counts = {
    withObjects,
    empty: files.length - withObjects - unlabelled.length,
    unlabelled: unlabelled.length,
    notFound: strays.length,
  };
  return { ...classes, format: 'yolo', annotations: path, images, counts, repeated, warnings };
}
