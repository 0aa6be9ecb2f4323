// Annotations name their images as the labelling machine saw them, so paths are compared from the end.
import { resolve } from 'node:path';
import { badAnnotations } from './truth';

/** From the file's name up. macOS stores accents apart from their letters. */
const partsOf = (path: string): string[] => path.normalize().split(/[\\/]/).reverse();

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

/** For each file, the index of the name that means it, if one does. `source` is for messages. */
export function pairFiles(
  files: readonly string[],
  names: readonly string[],
  source: string,
): (number | undefined)[] {
  const [fileParts, nameParts] = [files.map((file) => partsOf(resolve(file))), names.map(partsOf)];
  const [closestFiles, closestNames] = [closestAmong(fileParts), closestAmong(nameParts)];
  return fileParts.map((parts, file) => {
    const mutual = closestNames(parts).filter((name) =>
      closestFiles(nameParts[name]!).includes(file),
    );
    const [name, otherName] = mutual;
    if (name === undefined) return undefined;
    const otherFile = closestFiles(nameParts[name]!).find((other) => other !== file);
    if (otherName === undefined && otherFile === undefined) return name;
    const fault =
      otherName === undefined
        ? `${names[name]} could belong to ${files[file]} or to ${files[otherFile!]}. Give one of their folders.`
        : `both ${names[name]} and ${names[otherName]} could belong to ${files[file]}. Keep one of them.`;
    throw badAnnotations(source, fault);
  });
}
