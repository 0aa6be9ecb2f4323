import { dirname } from 'node:path';
import { messageOf } from '../base/errors';
import { readTextFile } from '../base/files';
import { abridged, counted } from '../base/words';
import type { DataYaml } from './data-yaml';
import { parseClassNames } from './label-file';
import { coverageOf, type LabelFolder } from './label-folder';
import { isWithin } from './layout';
import { findClassList, isClassList } from './nearby-files';
import type { Truth } from './truth';
import type { ShapeName } from './types';
import { type ClassNames, matchYoloClasses } from './yolo-classes';
import { guessKeypoints, parseRows, toObject } from './yolo-lines';

export interface YoloSource {
  folder: LabelFolder;
  /** The lists of classes are among them. */
  textFiles: string[];
  yaml?: DataYaml;
}

/** A classes.txt among the labels comes before a data.yaml that was only found near them. */
async function readNames(
  { folder, textFiles, yaml }: YoloSource,
  labelFile: string,
  used: readonly number[],
): Promise<{ names?: ClassNames; warnings: string[] }> {
  const isGiven = yaml?.file === folder.path;
  const described: ClassNames | undefined = yaml?.names && {
    file: yaml.file,
    names: yaml.names,
    origin: isGiven ? 'given' : 'nearby',
  };
  const lists = textFiles.filter(isClassList).sort((a, b) => b.length - a.length);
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

export async function readYoloTruth(
  source: YoloSource,
  labels: readonly string[],
  shapes?: ShapeName,
): Promise<Truth> {
  const { folder, yaml } = source;
  const { pairs } = folder;
  const parsed = folder.texts.map((text, i) => parseRows(pairs[i] ?? '', text));
  const rows = parsed.flatMap((each) => each.rows);
  const keypoints = yaml?.keypointValues
    ? {
        form: { values: yaml.keypointValues, hasFlags: yaml.valuesPerKeypoint === 3 },
        warnings: [],
      }
    : guessKeypoints(rows);
  const images = folder.images.map((file, i) => ({
    file,
    objects: parsed[i]!.rows.map((row) => toObject(row, keypoints.form, shapes)),
  }));

  const firstOfClass = new Map(rows.toReversed().map((row) => [row.classId, row]));
  const named = await readNames(source, pairs.find(Boolean)!, [...firstOfClass.keys()]);
  const { merged, ...classes } = matchYoloClasses([...firstOfClass.values()], named.names, labels);
  for (const object of images.flatMap(({ objects }) => objects))
    object.category = merged?.[object.category] ?? object.category;

  const coverage = coverageOf(folder, images);
  const repeating = pairs.filter((file, i): file is string => parsed[i]!.repeated > 0);
  const repeated = parsed.reduce((sum, each) => sum + each.repeated, 0);
  const warnings = [
    ...(yaml?.warnings ?? []),
    ...named.warnings,
    ...classes.warnings,
    ...keypoints.warnings,
    ...coverage.warnings,
  ];
  if (repeated > 0)
    warnings.push(`Left out ${counted(repeated, 'repeated line')} in ${abridged(repeating, 3)}`);
  return {
    ...classes,
    format: 'yolo',
    annotations: folder.path,
    images,
    counts: coverage.counts,
    repeated,
    keypointSigmas: yaml?.keypointSigmas,
    warnings,
  };
}
