// What became of each detection and object of one image. Better scores choose first, so a higher
// threshold only takes detections away, and one pass serves for all thresholds.
import { bestMatch } from '../average-precision';
import type { Guess, Target } from '../measures/measure';
import type { FalseCause } from '../types';

const [ENOUGH, NEAR] = [0.5, 0.1];

export interface Verdict {
  guess: Guess;
  /** A `duplicate` counts as of the wrong class for as long as `takenFor` is not found. */
  outcome: 'found' | Exclude<FalseCause, 'wrongClass'>;
  /** The index of the object that it found. */
  found?: number;
  /** The index of an object of another class that it fits, and that no better score found. */
  takenFor?: number;
}

/** Best first, and without the detections of objects that are excused. */
export function judge(guesses: readonly Guess[], targets: readonly Target[]): Verdict[] {
  const [taken, mistaken] = [new Set<number>(), new Set<number>()];
  const indices = [...targets.keys()];
  return guesses
    .toSorted((a, b) => b.score - a.score)
    .flatMap((guess): Verdict | [] => {
      const isOwn = (i: number): boolean => targets[i]!.category === guess.category;
      const isWanted = (i: number): boolean => !targets[i]!.isExcused;
      const overlaps = indices.map((i) =>
        isOwn(i) || isWanted(i) ? targets[i]!.overlap(guess) : 0,
      );
      const near = indices.filter((i) => overlaps[i]! >= NEAR);
      const match = (isCandidate: (i: number) => boolean): number =>
        bestMatch(near.filter(isCandidate), overlaps, ENOUGH, taken);

      let own = match((i) => isOwn(i) && isWanted(i));
      if (own < 0) own = match((i) => isOwn(i) && !isWanted(i));
      if (own >= 0) {
        if (!targets[own]!.isCrowd) taken.add(own);
        return isWanted(own) ? { guess, outcome: 'found', found: own } : [];
      }
      const other = match((i) => !isOwn(i) && !mistaken.has(i));
      if (other >= 0) {
        mistaken.add(other);
        return { guess, outcome: 'duplicate', takenFor: other };
      }
      if (near.some((i) => overlaps[i]! >= ENOUGH)) return { guess, outcome: 'duplicate' };
      const isMisplaced = near.some((i) => isOwn(i) && isWanted(i));
      return { guess, outcome: isMisplaced ? 'misplaced' : 'background' };
    });
}
