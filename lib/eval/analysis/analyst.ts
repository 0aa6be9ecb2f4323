// Counts what is found, missed and false at every threshold, and then reports on the best one.
import type { ClassScore } from '../average-precision';
import type { Sliced } from '../in-slices';
import type { Scene, Target } from '../measures/measure';
import type { Analysis, ClassAnalysis, Confusion, MeasureName, OperatingPoint } from '../types';
import { judge } from './judge';
import { bestOf, levelOf, Passing, pointsOf, THRESHOLDS } from './thresholds';
import { WorstImages } from './worst-images';

class Counts {
  objects = 0;
  readonly right = new Passing();
  readonly wrong = new Passing();

  points(): OperatingPoint[] {
    return pointsOf(this.objects, this.right.counts(), this.wrong.counts());
  }

  /** `at` is the index of a threshold. */
  totals(at: number): Pick<Analysis, 'objects' | 'found' | 'missed' | 'false'> {
    const [{ objects }, found] = [this, this.right.counts()[at]!];
    return { objects, found, missed: objects - found, false: this.wrong.counts()[at]! };
  }
}

/** An object that only a detection of another class fits, at the thresholds from `from` up to `to`. */
type Mistake = Record<'actual' | 'detected' | 'from' | 'to', number>;

/** A curve has many points, and no reader needs more of each. */
const rounded = (value: number): number => Math.round(value * 1e4) / 1e4;

function meanCurve(scores: readonly ClassScore[]): number[] {
  const sumAt = (i: number): number => scores.reduce((sum, { curve }) => sum + curve[i]!, 0);
  return scores[0]?.curve.map((_, i) => rounded(sumAt(i) / scores.length)) ?? [];
}

/** `pairs` has the index in `classes` of each mistaken object, and of its detection. */
function toConfusion(classes: readonly ClassAnalysis[], pairs: [number, number][]): Confusion[] {
  const cells = new Map<string, Confusion>();
  const add = (actual: number | null, detected: number | null, count: number): void => {
    const key = `${actual},${detected}`;
    cells.set(key, { actual, detected, count: count + (cells.get(key)?.count ?? 0) });
  };
  for (const [i, each] of classes.entries()) {
    add(i, i, each.found);
    add(i, null, each.missed);
    add(null, i, each.false);
  }
  for (const [actual, detected] of pairs) {
    add(actual, detected, 1);
    add(actual, null, -1);
    add(null, detected, -1);
  }
  return [...cells.values()].filter(({ count }) => count > 0).sort((a, b) => b.count - a.count);
}

export class Analyst {
  readonly #all = new Counts();
  readonly #byCategory = new Map<number, Counts>();
  readonly #causes = {
    duplicate: new Passing(),
    misplaced: new Passing(),
    background: new Passing(),
  };
  readonly #mistakes: Mistake[] = [];
  readonly #worst = new WorstImages();

  #countsOf(category: number): Counts {
    if (!this.#byCategory.has(category)) this.#byCategory.set(category, new Counts());
    return this.#byCategory.get(category)!;
  }

  add(scene: Scene, targets: readonly Target[]): void {
    const [verdicts, here] = [judge(scene.guesses, targets), new Counts()];
    const allOf = (category: number): Counts[] => [here, this.#all, this.#countsOf(category)];
    for (const { category, isExcused } of targets)
      if (!isExcused) allOf(category).forEach((counts) => counts.objects++);
    const foundAt = new Map(verdicts.map(({ found, guess }) => [found, levelOf(guess.score)]));
    for (const { guess, outcome, takenFor } of verdicts) {
      const { category, score } = guess;
      for (const { right, wrong } of allOf(category))
        (outcome === 'found' ? right : wrong).add(score);
      if (outcome !== 'found') this.#causes[outcome].add(score);
      if (takenFor === undefined) continue;
      const [from, to] = [foundAt.get(takenFor) ?? 0, levelOf(score)];
      this.#mistakes.push({ actual: targets[takenFor]!.category, detected: category, from, to });
    }
    const [right, wrong] = [here.right.counts(), here.wrong.counts()];
    const mistakes = THRESHOLDS.map((_, i) => here.objects - right[i]! + wrong[i]!);
    this.#worst.add(scene, targets, verdicts, mistakes);
  }

  *analysis(
    measure: MeasureName,
    scores: ReadonlyMap<number, ClassScore>,
    labelOf: (category: number) => string,
  ): Sliced<Analysis> {
    const points = this.#all.points();
    const at = bestOf(points);
    const [classes, indices] = [[] as ClassAnalysis[], new Map<number, number>()];
    for (const [category, counts] of [...this.#byCategory].sort(([a], [b]) => a - b)) {
      const [totals, score, own] = [counts.totals(at), scores.get(category), counts.points()];
      if (totals.objects + totals.false === 0) continue;
      const best = own[bestOf(own)]!;
      indices.set(category, classes.length);
      classes.push({
        label: labelOf(category),
        ...totals,
        mAP: score?.mAP ?? null,
        mAP50: score?.mAP50 ?? null,
        best: best.f1 > 0 ? best : null,
        precisionByRecall: score?.curve.map(rounded) ?? [],
        f1ByThreshold: score ? own.map(({ f1 }) => rounded(f1)) : [],
      });
      yield;
    }
    const pairs = this.#mistakes
      .filter(({ from, to }) => from <= at && at < to)
      .map(({ actual, detected }): [number, number] => [
        indices.get(actual)!,
        indices.get(detected)!,
      ]);
    const { duplicate, misplaced, background } = this.#causes;
    const curveOf = (key: 'precision' | 'recall'): (number | null)[] =>
      points.map((point) => point[key] && rounded(point[key]));
    return {
      measure,
      best: points[at]!,
      ...this.#all.totals(at),
      falseByCause: {
        wrongClass: pairs.length,
        duplicate: duplicate.counts()[at]! - pairs.length,
        misplaced: misplaced.counts()[at]!,
        background: background.counts()[at]!,
      },
      precisionByRecall: meanCurve([...scores.values()]),
      precisionByThreshold: curveOf('precision'),
      recallByThreshold: curveOf('recall'),
      f1ByThreshold: points.map(({ f1 }) => rounded(f1)),
      classes,
      confusion: toConfusion(classes, pairs),
      worstImages: this.#worst.list(at, labelOf),
    };
  }
}
