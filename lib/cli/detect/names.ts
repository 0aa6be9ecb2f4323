// The names that outputs go by, without an extension.
import { parse } from 'node:path';
import { isUrl } from '../../video/source';
import { isVideoInput, STDIN } from './inputs';

/** Many file systems tell neither cases nor forms of accents apart. */
const folded = (name: string): string => name.normalize().toLowerCase();

function stemOf(file: string): string {
  if (file === STDIN) return 'stdin';
  if (!isUrl(file)) return parse(file).name;
  return (
    parse(file.replace(/\?.*/s, ''))
      .name.replace(/^\W+/, '')
      .replace(/[^\w.-]+/g, '-') || 'video'
  );
}

export type NameOf = (input: number, frame: number | undefined) => string;

/** No two images or frames share one. The first with a name keeps it, and later ones get a number. */
export function uniqueNames(files: readonly string[]): NameOf {
  const stems = files.map(stemOf);
  const natural = new Set(stems.map(folded));
  const likeFrames = new Set(
    stems.flatMap((stem) => /^(.*)_\d{6,}$/.exec(folded(stem))?.[1] ?? []),
  );
  const lastNumbers = new Map<string, number>();
  const names = stems.map((stem, i) => {
    const clashes = (name: string): boolean =>
      (name !== stem && natural.has(folded(name))) ||
      (isVideoInput(files[i]!) && likeFrames.has(folded(name)));
    for (let number = (lastNumbers.get(folded(stem)) ?? 0) + 1; ; number++) {
      const name = number === 1 ? stem : `${stem}-${number}`;
      if (clashes(name)) continue;
      lastNumbers.set(folded(stem), number);
      return name;
    }
  });
  return (input, frame) =>
    names[input]! + (frame === undefined ? '' : `_${String(frame).padStart(6, '0')}`);
}
