// COCO's mean average precision for boxes. Ties and roundings fall as they do in pycocotools.
import type { Rectangle } from '../geometry/boxes';
import { inSlices, orderByScore, type Sliced, STEPS } from './in-slices';
import type { TrueObject } from './truth';
import type { Accuracy } from './types';

const IOU_LEVELS = Array.from({ length: 10 }, (_, i) =>
  i === 9 ? 0.95 : 0.5 + i * ((0.95 - 0.5) / 9),
);
const [AT_50, AT_75] = [0, 5];
const RECALL_STEPS = 100;
/** For each category in each image. */
const MOST_DETECTIONS = 100;
const AREAS = [
  [0, 1e10],
  [0, 32 ** 2],
  [32 ** 2, 96 ** 2],
  [96 ** 2, 1e10],
] as const;

export interface Guess {
  category: number;
  score: number;
  rectangle: Rectangle;
}

/** One category at one range of areas. Each detection has a bit for each level of IoU. */
interface Tally {
  objects: number;
  scores: number[];
  hits: number[];
  misses: number[];
}

/** A crowd stands for many objects, so a box only has to lie in it. */
export function overlap(
  [x, y, width, height]: Rectangle,
  { rectangle, isCrowd }: Pick<TrueObject, 'rectangle' | 'isCrowd'>,
): number {
  const [left, top, trueWidth, trueHeight] = rectangle;
  const across = Math.min(x + width, left + trueWidth) - Math.max(x, left);
  const down = Math.min(y + height, top + trueHeight) - Math.max(y, top);
  if (across <= 0 || down <= 0) return 0;
  const shared = across * down;
  return shared / (isCrowd ? width * height : width * height + trueWidth * trueHeight - shared);
}

/** The free candidate with the largest overlap, of which the last wins a tie, or -1. */
function bestMatch(
  candidates: number[],
  overlaps: number[],
  level: number,
  taken: Set<number>,
): number {
  let [best, least] = [-1, level];
  for (const i of candidates) {
    if (overlaps[i]! >= least && !taken.has(i)) [best, least] = [i, overlaps[i]!];
  }
  return best;
}

/** A guess is neither a hit nor a miss if it finds a crowd, or belongs to another range of areas. */
function count(
  tally: Tally,
  range: number,
  guesses: Guess[],
  objects: TrueObject[],
  overlaps: number[][],
): void {
  const inRange = (area: number): boolean => area >= AREAS[range]![0] && area <= AREAS[range]![1];
  const [wanted, excused]: [number[], number[]] = [[], []];
  objects.forEach(({ isCrowd, area }, i) => (!isCrowd && inRange(area) ? wanted : excused).push(i));
  tally.objects += wanted.length;

  const taken = IOU_LEVELS.map(() => new Set<number>());
  for (const [g, { score, rectangle }] of guesses.entries()) {
    let [hits, misses] = [0, 0];
    // An image can have thousands of objects, of which few are near any one guess.
    const isNear = (i: number): boolean => overlaps[g]![i]! >= IOU_LEVELS[0]!;
    const [nearWanted, nearExcused] = [wanted.filter(isNear), excused.filter(isNear)];
    for (const [bit, level] of IOU_LEVELS.entries()) {
      let match = bestMatch(nearWanted, overlaps[g]!, level, taken[bit]!);
      if (match >= 0) hits |= 1 << bit;
      else match = bestMatch(nearExcused, overlaps[g]!, level, taken[bit]!);
      if (match < 0 && inRange(rectangle[2] * rectangle[3])) misses |= 1 << bit;
      if (match >= 0 && !objects[match]!.isCrowd) taken[bit]!.add(match);
    }
    if ((hits | misses) === 0) continue;
    tally.scores.push(score);
    tally.hits.push(hits);
    tally.misses.push(misses);
  }
}

/** For each level of IoU: the best precision at each step of recall or beyond, averaged. */
function* averagePrecisions({ objects, scores, hits, misses }: Tally): Sliced<number[]> {
  if (objects === 0) return [];
  const order = yield* orderByScore(scores);
  const precisions: number[] = [];
  for (const bit of IOU_LEVELS.keys()) {
    const atHit: number[] = [];
    for (let rank = 0, wrong = 0; rank < order.length; rank++) {
      const i = order[rank]!;
      if (hits[i]! & (1 << bit)) atHit.push((atHit.length + 1) / (atHit.length + 1 + wrong));
      else if (misses[i]! & (1 << bit)) wrong++;
      if (rank % STEPS === 0) yield;
    }
    let [sum, best, found] = [0, 0, atHit.length];
    for (let step = RECALL_STEPS; step >= 0; step--) {
      for (; found > 0 && found / objects >= step * (1 / RECALL_STEPS); found--)
        best = Math.max(best, atHit[found - 1]!);
      sum += best;
    }
    precisions.push(sum / (RECALL_STEPS + 1));
  }
  return precisions;
}

const mean = (values: number[]): number | null =>
  values.length > 0 ? values.reduce((sum, value) => sum + value) / values.length : null;

function summarise(byCategory: number[][]): Pick<Accuracy, 'mAP' | 'mAP50' | 'mAP75'> {
  const at = (level: number): number | null =>
    mean(byCategory.flatMap((levels) => levels[level] ?? []));
  return { mAP: mean(byCategory.flat()), mAP50: at(AT_50), mAP75: at(AT_75) };
}

/** Takes one image at a time, and keeps a few numbers for each detection. */
export class Scorer {
  readonly #tallies = new Map<number, Tally[]>();

  add(guesses: readonly Guess[], objects: readonly TrueObject[]): void {
    for (const category of new Set([...guesses, ...objects].map((each) => each.category))) {
      const own = objects.filter((object) => object.category === category);
      const best = guesses
        .filter((guess) => guess.category === category)
        .sort((a, b) => b.score - a.score)
        .slice(0, MOST_DETECTIONS);
      const overlaps = best.map(({ rectangle }) => own.map((object) => overlap(rectangle, object)));
      const tallies =
        this.#tallies.get(category) ??
        AREAS.map((): Tally => ({ objects: 0, scores: [], hits: [], misses: [] }));
      this.#tallies.set(category, tallies);
      tallies.forEach((tally, range) => count(tally, range, best, own, overlaps));
    }
  }

  accuracy(labelOf: (category: number) => string, signal?: AbortSignal): Promise<Accuracy> {
    return inSlices(this.#accuracy(labelOf), signal);
  }

  *#accuracy(labelOf: (category: number) => string): Sliced<Accuracy> {
    const categories = [...this.#tallies]
      .filter(([, [all]]) => all!.objects > 0)
      .sort(([a], [b]) => a - b);
    const byRange = AREAS.map((): number[][] => []);
    for (const [, tallies] of categories) {
      for (const [range, tally] of tallies.entries())
        byRange[range]!.push(yield* averagePrecisions(tally));
    }
    const [all = [], small = [], medium = [], large = []] = byRange;
    return {
      ...summarise(all),
      bySize: { small: mean(small.flat()), medium: mean(medium.flat()), large: mean(large.flat()) },
      byClass: categories.map(([category, tallies], i) => ({
        label: labelOf(category),
        objects: tallies[0]!.objects,
        ...summarise([all[i]!]),
      })),
    };
  }
}
