// From what the caller named to images, each with its objects.
import { readdir, stat } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { readError, toPath } from '../base/files';
import { invalid } from '../base/invalid';
import { abridged } from '../base/words';
import { findImages } from '../image/find-images';
import { readCocoTruth } from './coco-truth';
import { type DataYaml, isYaml, readDataYaml } from './data-yaml';
import { isDota } from './dota-lines';
import { toDotaTruth } from './dota-truth';
import { annotationsIn, textsOfYaml } from './find-annotations';
import { readLabelFolder } from './label-folder';
import { imagesFolderOf, isFolder, splitNamed, splitOf } from './layout';
import { findDataYaml } from './nearby-files';
import { validationImages } from './split-images';
import { badAnnotations, type Truth } from './truth';
import type { ShapeName } from './types';
import { readYoloTruth } from './yolo-truth';

export interface Request {
  /** Folders, files and patterns. Absent where the annotations lead to the images. */
  images?: string[];
  /** An absolute path. */
  annotations: string;
  labels: readonly string[];
  /** What to read beside the boxes. */
  shapes?: ShapeName;
}

type Listing = Awaited<ReturnType<typeof validationImages>>;

const listingOf = (files: string[]): Listing => ({ files, absent: 0, warnings: [] });

const mustExist = (path: string): ReturnType<typeof stat> =>
  stat(path).catch((cause: unknown) => {
    throw readError('file or folder', path, cause);
  });

async function listGiven(path: string): Promise<Listing> {
  if (isYaml(path)) return validationImages(await readDataYaml(toPath('images', path)));
  const files = await findImages(path, { subfolders: true });
  // A mistyped folder would otherwise pass for one image that the annotations lack.
  if (files[0] === path) await mustExist(toPath('images', path));
  return listingOf(files);
}

/** The images of a folder's validation split, or all of them if it has no splits. */
async function listFolder(given: string): Promise<Listing> {
  const folder = (await isFolder(imagesFolderOf(given))) ? imagesFolderOf(given) : given;
  const parents = [folder, join(folder, 'images')];
  for (const parent of parents) {
    const names = await readdir(parent).catch(() => []);
    const splits = names.filter(splitNamed);
    const [name, other] = splits.filter((each) => splitNamed(each) === 'val');
    if (name && !other) return listGiven(join(parent, name));
    if (splits.length > 1) {
      const fault = `it has no single validation split among ${abridged(splits, 4)}.`;
      throw badAnnotations(parent, `${fault} Give one of those folders.`);
    }
  }
  return listGiven((await isFolder(parents[1]!)) ? parents[1]! : folder);
}

function warnOfTraining(files: readonly string[]): string[] {
  const splits = new Set(files.map((file) => splitOf(file)?.split));
  return splits.has('train') && splits.size > 1
    ? ['The images include a training split, which flatters a model that was trained on it.']
    : [];
}

async function readTextTruth(
  { annotations, labels, shapes }: Request,
  textFiles: string[],
  images: readonly string[],
  yaml: DataYaml | undefined,
): Promise<Truth> {
  const folder = await readLabelFolder(annotations, textFiles, images);
  return isDota(folder.texts.find((text) => text.trim()) ?? '')
    ? toDotaTruth(folder, labels)
    : readYoloTruth({ folder, textFiles, yaml }, labels, shapes);
}

export async function readTruth(request: Request): Promise<Truth> {
  const { images, annotations: path, labels, shapes } = request;
  const listings = await Promise.all(images?.map(listGiven) ?? []);
  const inFolder = (await mustExist(path)).isDirectory();
  if (!images && !inFolder && !isYaml(path) && !/\.json$/i.test(path))
    throw invalid('annotations', 'given, unless the images are one data set', undefined);
  const given = !inFolder && isYaml(path) ? await readDataYaml(path) : undefined;
  const nearby = inFolder ? await findDataYaml(path) : { yaml: undefined, warnings: [] };
  const isRoot = (yaml?: DataYaml): boolean =>
    !!yaml && dirname(yaml.file) === path && yaml.splits.val.length > 0;
  const leading = given ?? (!images && isRoot(nearby.yaml) ? nearby.yaml : undefined);
  if (!images) {
    const folder = inFolder ? path : dirname(path);
    listings.push(await (leading ? validationImages(leading) : listFolder(folder)));
  }
  const all = listings.flatMap((listing) => listing.files);
  const files = [...new Map(all.map((file) => [resolve(file), file])).values()];
  if (files.length === 0) throw invalid('images', 'a folder, a pattern or some files', images);

  let found: Awaited<ReturnType<typeof annotationsIn>> = { coco: path };
  if (leading) found = { texts: await textsOfYaml(leading, files, !images) };
  else if (inFolder) found = await annotationsIn(path, files);
  const truth = await ('coco' in found
    ? readCocoTruth(found.coco, files, labels, shapes)
    : readTextTruth(request, found.texts, files, given ?? nearby.yaml));

  const absent = listings.reduce((sum, listing) => sum + listing.absent, 0);
  // A listed image that is absent may have left its label file, which is counted already.
  truth.counts.notFound = Math.max(truth.counts.notFound, absent);
  truth.warnings.unshift(
    ...listings.flatMap((listing) => listing.warnings),
    ...('coco' in found ? [] : nearby.warnings),
    ...warnOfTraining(truth.images.map(({ file }) => file)),
  );
  return truth;
}
