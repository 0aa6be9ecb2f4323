// COCO's mean average precision, by any measure. Ties and roundings fall as they do in pycocotools.
import { orderByScore, type Sliced, STEPS } from './in-slices';
import type { Guess, Measure, Target } from './measures/measure';
import type { Accuracy, AveragePrecision } from './types';

const IOU_LEVELS = Array.from({ length: 10 }, (_, i) =>
  i === 9 ? 0.95 : 0.5 + i * ((0.95 - 0.5) / 9),
);
const [AT_50, AT_75] = [0, 5];
const RECALL_STEPS = 100;
const AREAS = [
  [0, 1e10],
  [0, 32 ** 2],
  [32 ** 2, 96 ** 2],
  [96 ** 2, 1e10],
] as const;

export interface ClassScore extends AveragePrecision {
  /** The precision at each step of recall, at an IoU of 0.5. */
  curve: number[];
}

/** One category at one range of areas. Each detection has a bit for each level of IoU. */
interface Tally {
  objects: number;
  scores: number[];
  hits: number[];
  misses: number[];
}

/** The free candidate with the largest overlap, of which the last wins a tie, or -1. */
export function bestMatch(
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

/** A guess is neither a hit nor a miss if its object is excused, or it is of another range of areas. */
function count(
  tally: Tally,
  range: number,
  guesses: { score: number; area: number; overlaps: number[] }[],
  objects: Target[],
): void {
  const inRange = (area: number): boolean => area >= AREAS[range]![0] && area <= AREAS[range]![1];
  const [wanted, excused]: [number[], number[]] = [[], []];
  objects.forEach(({ isExcused, area }, i) =>
    (!isExcused && inRange(area) ? wanted : excused).push(i),
  );
  tally.objects += wanted.length;

  const taken = IOU_LEVELS.map(() => new Set<number>());
  for (const { score, area, overlaps } of guesses) {
    let [hits, misses] = [0, 0];
    // An image can have thousands of objects, of which few are near any one guess.
    const isNear = (i: number): boolean => overlaps[i]! >= IOU_LEVELS[0]!;
    const [nearWanted, nearExcused] = [wanted.filter(isNear), excused.filter(isNear)];
    for (const [bit, level] of IOU_LEVELS.entries()) {
      let match = bestMatch(nearWanted, overlaps, level, taken[bit]!);
      if (match >= 0) hits |= 1 << bit;
      else match = bestMatch(nearExcused, overlaps, level, taken[bit]!);
      if (match < 0 && inRange(area)) misses |= 1 << bit;
      if (match >= 0 && !objects[match]!.isCrowd) taken[bit]!.add(match);
    }
    if ((hits | misses) === 0) continue;
    tally.scores.push(score);
    tally.hits.push(hits);
    tally.misses.push(misses);
  }
}

/** For each level of IoU: the best precision at each step of recall or beyond. */
function* curvesOf({ objects, scores, hits, misses }: Tally): Sliced<number[][]> {
  if (objects === 0) return [];
  const order = yield* orderByScore(scores);
  const curves: number[][] = [];
  for (const bit of IOU_LEVELS.keys()) {
    const atHit: number[] = [];
    for (let rank = 0, wrong = 0; rank < order.length; rank++) {
      const i = order[rank]!;
      if (hits[i]! & (1 << bit)) atHit.push((atHit.length + 1) / (atHit.length + 1 + wrong));
      else if (misses[i]! & (1 << bit)) wrong++;
      if (rank % STEPS === 0) yield;
    }
    const curve: number[] = [];
    let [best, found] = [0, atHit.length];
    for (let step = RECALL_STEPS; step >= 0; step--) {
      for (; found > 0 && found / objects >= step * (1 / RECALL_STEPS); found--)
        best = Math.max(best, atHit[found - 1]!);
      curve.push(best);
    }
    curves.push(curve.reverse());
  }
  return curves;
}

const areaUnder = (curve: number[]): number =>
  curve.reduceRight((sum, precision) => sum + precision) / curve.length;

const mean = (values: number[]): number | null =>
  values.length > 0 ? values.reduce((sum, value) => sum + value) / values.length : null;

function summarise(byCategory: number[][]): AveragePrecision {
  const at = (level: number): number | null =>
    mean(byCategory.flatMap((levels) => levels[level] ?? []));
  return { mAP: mean(byCategory.flat()), mAP50: at(AT_50), mAP75: at(AT_75) };
}

/** Takes one image at a time, and keeps a few numbers for each detection. */
export class Scorer {
  readonly #tallies = new Map<number, Tally[]>();

  constructor(private readonly measure: Measure) {}

  add(guesses: readonly Guess[], objects: readonly Target[]): void {
    const { mostDetections, areaOf } = this.measure;
    for (const category of new Set([...guesses, ...objects].map((each) => each.category))) {
      const own = objects.filter((object) => object.category === category);
      const best = guesses
        .filter((guess) => guess.category === category)
        .sort((a, b) => b.score - a.score)
        .slice(0, mostDetections)
        .map((guess) => ({
          score: guess.score,
          area: areaOf?.(guess) ?? guess.rectangle[2] * guess.rectangle[3],
          overlaps: own.map((object) => object.overlap(guess)),
        }));
      const tallies =
        this.#tallies.get(category) ??
        AREAS.map((): Tally => ({ objects: 0, scores: [], hits: [], misses: [] }));
      this.#tallies.set(category, tallies);
      tallies.forEach((tally, range) => count(tally, range, best, own));
    }
  }

  /** `scores` has each category that has objects. */
  *result(
    labelOf: (category: number) => string,
  ): Sliced<{ accuracy: Accuracy; scores: Map<number, ClassScore> }> {
    const categories = [...this.#tallies]
      .filter(([, [all]]) => all!.objects > 0)
      .sort(([a], [b]) => a - b);
    const byRange = AREAS.map((): number[][] => []);
    const scores = new Map<number, ClassScore>();
    for (const [category, tallies] of categories) {
      for (const [range, tally] of tallies.entries()) {
        const curves = yield* curvesOf(tally);
        const levels = curves.map(areaUnder);
        byRange[range]!.push(levels);
        if (range === 0) scores.set(category, { ...summarise([levels]), curve: curves[AT_50]! });
      }
    }
    const [all = [], small = [], medium = [], large = []] = byRange;
    const accuracy = {
      ...summarise(all),
      bySize: { small: mean(small.flat()), medium: mean(medium.flat()), large: mean(large.flat()) },
      byClass: categories.map(([category, tallies], i) => ({
        label: labelOf(category),
        objects: tallies[0]!.objects,
        ...summarise([all[i]!]),
      })),
    };
    return { accuracy, scores };
  }
}
