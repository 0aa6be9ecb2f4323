// From the paths in a data.yaml to files. They are often written for another machine or working folder.
import { basename, dirname, join, resolve } from 'node:path';
import { HalfboxError } from '../base/errors';
import { readTextFile } from '../base/files';
import { abridged } from '../base/words';
import { findImages } from '../image/find-images';
import type { DataYaml } from './data-yaml';
import { linesOf } from './label-file';
import { firstExisting, isFolder, isLayoutName, splitNamed } from './layout';
import { badAnnotations, leftOut } from './truth';

const withSlashes = (path: string): string => path.replaceAll('\\', '/');

/** Ultralytics takes `path` from the working folder, or from a folder named "datasets". */
export function rootsOf({ file, root }: DataYaml): string[] {
  const home = dirname(file);
  if (!root) return [home];
  const from = (...base: string[]): string => resolve(...base, withSlashes(root));
  const named = [from(home), from(home, '..'), from(home, 'datasets'), from(home, '../datasets')];
  // A `path` of "." or ".." would fit anywhere.
  return /[^./\\]/.test(root) ? [...named, from(), from('datasets'), home] : [from(home), home];
}

/** Roboflow writes ../valid/images for a folder that lies beside its data.yaml. */
function placesOf(entry: string, roots: readonly string[]): string[] {
  const path = withSlashes(entry);
  return roots.flatMap((root) => [resolve(root, path.replace(/^\.\.\//, '')), resolve(root, path)]);
}

/** The ends of a path, for a data set that has moved. They keep the folders that name the split. */
function movedPlacesOf(entry: string, home: string): string[] {
  const parts = withSlashes(entry).split('/').filter(Boolean).slice(-8);
  const split = parts.findLastIndex(splitNamed);
  const shortest = split >= 0 ? split : parts.findLastIndex(isLayoutName);
  return parts.map((_, i) => join(home, ...parts.slice(i))).slice(0, Math.max(shortest, 0) + 1);
}

/** A split's folder or list, if it is on this machine. */
export async function locateSplit(
  yaml: DataYaml,
  entry: string,
): Promise<{ path: string; hasMoved: boolean } | undefined> {
  const [home, roots] = [dirname(yaml.file), rootsOf(yaml)];
  const isHomeNamed = !yaml.root || basename(withSlashes(yaml.root)) === basename(home);
  const stated = placesOf(entry, isHomeNamed ? roots : roots.slice(0, -1));
  const path = await firstExisting([
    ...stated,
    ...placesOf(entry, [home]),
    ...movedPlacesOf(entry, home),
  ]);
  return path === undefined ? undefined : { path, hasMoved: !stated.includes(path) };
}

export async function validationImages(
  yaml: DataYaml,
): Promise<{ files: string[]; absent: number; warnings: string[] }> {
  if (yaml.splits.val.length === 0)
    throw badAnnotations(yaml.file, 'it has no "val" split. Add one, or give the images too.');
  const [listings, absent, warnings]: [string[][], string[], string[]] = [[], [], []];
  for (const entry of yaml.splits.val) {
    const { path, hasMoved } = (await locateSplit(yaml, entry)) ?? {};
    if (path === undefined) {
      throw new HalfboxError(
        'FILE_NOT_FOUND',
        `${yaml.file}: its validation images are not at ${abridged([resolve(rootsOf(yaml)[0]!, entry)], 1)}. ` +
          'halfbox downloads no data set. Correct "path" and "val", or give the images too.',
      );
    }
    if (hasMoved)
      warnings.push(`The validation images are not where ${yaml.file} says, so ${path} was used.`);
    if (!/\.txt$/i.test(path) || (await isFolder(path))) {
      listings.push(await findImages(path, { subfolders: true }));
      continue;
    }
    const roots = [dirname(path), ...rootsOf(yaml), process.cwd()];
    for (const line of linesOf(await readTextFile('list of images', path)).filter(Boolean)) {
      const places = [...placesOf(line, roots), ...movedPlacesOf(line, dirname(path))];
      const file = await firstExisting(places);
      if (file) listings.push([file]);
      else absent.push(line.slice(0, 200));
    }
  }
  if (listings.length === 0) {
    const listed = abridged(absent, 2) || 'none';
    throw new HalfboxError(
      'FILE_NOT_FOUND',
      `${yaml.file}: none of its validation images is there. It lists ${listed}.`,
    );
  }
  warnings.push(...leftOut(absent, 'image', 'listed but not found'));
  return { files: listings.flat(), absent: absent.length, warnings };
}
