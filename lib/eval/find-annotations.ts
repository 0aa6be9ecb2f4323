// From a data.yaml or a folder to the files that annotate some images.
import { basename, dirname, join, relative, resolve } from 'node:path';
import { abridged } from '../base/words';
import { filesIn } from '../image/find-images';
import type { DataYaml } from './data-yaml';
import { firstExisting, isFolder, isWithin, labelsFolderOf, splitNamed } from './layout';
import { stemOf } from './pair-files';
import { locateSplit, rootsOf } from './split-images';
import { badAnnotations } from './truth';

const isText = (file: string): boolean => /\.txt$/i.test(file);
const foldersOf = (files: readonly string[]): string[] => [
  ...new Set(files.map((file) => dirname(resolve(file)))),
];

async function textsIn(folders: readonly string[], subfolders: boolean): Promise<string[]> {
  const listings: string[][] = [];
  for (const folder of new Set(folders))
    if (await isFolder(folder)) listings.push(await filesIn(folder, subfolders));
  return listings.flat().filter(isText);
}

/** Tells label files from notes and lists: some text file is named after one of the images. */
function labelTest(files: readonly string[]): (texts: readonly string[]) => boolean {
  const nameOf = (file: string): string => stemOf(basename(file)).normalize();
  const names = new Set(files.map(nameOf));
  return (texts) => texts.some((text) => names.has(nameOf(text)));
}

/** The images may be of any split, or be copies that lie elsewhere. */
export async function textsOfYaml(
  yaml: DataYaml,
  files: readonly string[],
  areItsOwn: boolean,
): Promise<string[]> {
  const hasLabels = labelTest(files);
  /** Where the layout puts the labels of these folders of images, or else beside the images. */
  async function textsFor(folders: readonly string[], subfolders = false): Promise<string[]> {
    const texts = await textsIn(folders.map(labelsFolderOf), subfolders);
    return hasLabels(texts) ? texts : [...texts, ...(await textsIn(folders, subfolders))];
  }
  const root = (await firstExisting(rootsOf(yaml)))!;
  const splits: string[] = [];
  for (const entry of Object.values(yaml.splits).flat())
    splits.push((await locateSplit(yaml, entry))?.path ?? join(root, 'images'));
  const folders = foldersOf(files);
  const inSet = folders.filter(
    (folder) => areItsOwn || [root, ...splits].some((each) => isWithin(folder, each)),
  );
  let texts = await textsFor(inSet);
  if (inSet.length < folders.length || !hasLabels(texts))
    texts = texts.concat(await textsFor([...splits, join(root, 'images')], true));
  if (!hasLabels(texts))
    texts = texts.concat(await textsIn([root], false), await textsFor(folders));
  return [...new Set(texts)];
}

/** Roboflow's own file comes first, then the one among the images, then that of the validation split. */
function chooseCoco(folder: string, candidates: string[], files: readonly string[]): string {
  const folders = foldersOf(files);
  const preferences = [
    (file: string) => basename(file) === '_annotations.coco.json',
    (file: string) => folders.some((each) => isWithin(each, dirname(file))),
    (file: string) =>
      relative(folder, file)
        .split(/[\\/_.]/)
        .some((word) => splitNamed(word) === 'val'),
  ];
  const best = preferences.reduce(
    (left, isPreferred) => (left.some(isPreferred) ? left.filter(isPreferred) : left),
    candidates,
  );
  if (best.length === 1) return best[0]!;
  throw badAnnotations(
    folder,
    `it has several JSON files: ${abridged(best, 3)}. Give one of them.`,
  );
}

/** A folder's YOLO text files, or else its COCO file. */
export async function annotationsIn(
  folder: string,
  files: readonly string[],
): Promise<{ texts: string[] } | { coco: string }> {
  const [listing, hasLabels] = [await filesIn(folder, true), labelTest(files)];
  // The listing follows no link to a folder, and a split's folder of images has its labels elsewhere.
  const own = foldersOf(files).filter((each) => isWithin(each, folder));
  const inside = listing.filter(isText);
  const isLabelled = hasLabels(inside);
  const mirrored = [...own.map(labelsFolderOf), labelsFolderOf(folder)].filter(
    (each) => isWithin(each, folder) || !isLabelled,
  );
  const texts = [...new Set([...inside, ...(await textsIn(mirrored, false))])];
  // Label Studio puts a notes.json beside its YOLO labels.
  const candidates = listing.filter((file) => /(?<!\bnotes)\.json$/i.test(file));
  return hasLabels(texts) || candidates.length === 0
    ? { texts }
    : { coco: chooseCoco(folder, candidates, files) };
}
