// Annotations name their images as the labelling machine saw them, so paths are compared from the end.
import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { isWithin, labelsFolderOf, splitOf, withoutRoles } from './layout';
import { badAnnotations } from './truth';

/** The work grows with the square of the depth. */
const MOST_PARTS = 32;

/** For each file, the index of the name that means it, if one does. */
type Pairs = (number | undefined)[];
type MayPair = (file: number, name: number) => boolean;

/** From the file's name up. macOS stores accents apart from their letters. */
const partsOf = (path: string): string[] =>
  withoutRoles(path.normalize()).split(/[\\/]/).reverse().slice(0, MOST_PARTS);

/** Those of `paths` that end most like `parts`, from among those with its file name. */
function closestAmong(paths: readonly string[][]): (parts: string[]) => number[] {
  const endings = new Map<string, number[]>();
  const endingsOf = (parts: string[]): string[] =>
    parts.map((_, i) => parts.slice(0, i + 1).join('/'));
  for (const [i, parts] of paths.entries()) {
    for (const ending of endingsOf(parts))
      (endings.get(ending) ?? endings.set(ending, []).get(ending)!).push(i);
  }
  return (parts) =>
    endings.get(endingsOf(parts).findLast((ending) => endings.has(ending)) ?? '') ?? [];
}

/** `source` is for messages. The pairs that are `known` stay. */
export function pairFiles(
  files: readonly string[],
  names: readonly string[],
  source: string,
  known: Pairs = files.map(() => undefined),
  mayPair: MayPair = () => true,
): Pairs {
  if (!known.includes(undefined)) return known;
  const taken = new Set(known);
  const fileParts = files.map((file, i) => (known[i] === undefined ? partsOf(resolve(file)) : []));
  const nameParts = names.map((name, i) => (taken.has(i) ? [] : partsOf(name)));
  const [closestFiles, closestNames] = [closestAmong(fileParts), closestAmong(nameParts)];
  return fileParts.map((parts, file) => {
    const [name, otherName] = closestNames(parts).filter(
      (name) => mayPair(file, name) && closestFiles(nameParts[name]!).includes(file),
    );
    if (name === undefined) return known[file];
    const otherFile = closestFiles(nameParts[name]!).find(
      (other) => other !== file && mayPair(other, name),
    );
    if (otherName === undefined && otherFile === undefined) return name;
    const fault =
      otherName === undefined
        ? `${names[name]} could belong to ${files[file]} or to ${files[otherFile!]}. Give one of their folders.`
        : `both ${names[name]} and ${names[otherName]} could belong to ${files[file]}. Give annotations that have only one of them.`;
    throw badAnnotations(source, fault);
  });
}

/** Splits often use the same file names. A folder named "test" elsewhere on the disk is no split, though. */
function keepingSplitsApart(
  files: readonly string[],
  places: readonly string[],
  isOfItsSplit: (place: string) => boolean = () => true,
): MayPair {
  const [ofFiles, ofPlaces] = [files.map(splitOf), places.map(splitOf)];
  const annotated = new Set(ofPlaces.map((place) => place?.split));
  return (i, j) => {
    const [file, place] = [ofFiles[i], ofPlaces[j]];
    if (!file || !place || file.split === place.split) return true;
    return !annotated.has(file.split) && !(file.root === place.root && isOfItsSplit(places[j]!));
  };
}

/** An image at the path that the COCO file gives, from its own folder, comes before any of that name. */
export function pairWithCoco(
  files: readonly string[],
  names: readonly string[],
  path: string,
): Pairs {
  const places = names.map((name) => resolve(dirname(path), name.replaceAll('\\', '/')));
  const at = new Map<string, number | undefined>();
  places.forEach((place, i) => at.set(place, at.has(place) ? undefined : i));
  const known = files.map((file) => at.get(resolve(file)));
  // One file may list the images of every split, whichever folder it lies in.
  return pairFiles(files, names, path, known, keepingSplitsApart(files, places, existsSync));
}

export const stemOf = (file: string): string => file.replace(/\.[^./\\]*$/, '');

/** The label file where Ultralytics would look, or beside the image, comes before any of that name. */
export function pairWithLabels(
  files: readonly string[],
  labelFiles: readonly string[],
  source: string,
): Pairs {
  const [stems, labelStems] = [files.map(stemOf), labelFiles.map(stemOf)];
  const at = new Map(labelStems.map((stem, i) => [stem, i]));
  const folders = stems.map((stem) => dirname(resolve(stem)));
  const ownFolders = folders.map(labelsFolderOf);
  const known = stems.map((stem, i) => {
    const beside = resolve(stem);
    return at.get(ownFolders[i]! + beside.slice(folders[i]!.length)) ?? at.get(beside);
  });
  const labelled = new Set(labelStems.map((stem) => dirname(stem)));
  const inOneSplit = keepingSplitsApart(files, labelFiles);
  const mayPair: MayPair = (i, j) => {
    const own = ownFolders[i]!;
    const hasOwn = own !== folders[i] && labelled.has(own);
    return inOneSplit(i, j) && (!hasOwn || isWithin(labelFiles[j]!, own));
  };
  return pairFiles(stems, labelStems, source, known, mayPair);
}
