// Scores are counted at each hundredth, so memory does not grow with the number of detections.
import type { OperatingPoint } from '../types';

export const THRESHOLDS = Array.from({ length: 100 }, (_, i) => i / 100);
/** Where nothing is ever right, the usual threshold shows what a user would see. */
const USUAL = THRESHOLDS.indexOf(0.25);

/** How many thresholds a score passes. A detector compares them in fp32. */
export function levelOf(score: number): number {
  const nearest = Math.max(0, Math.min(THRESHOLDS.length - 1, Math.round(score * 100)));
  return Math.fround(score) > Math.fround(THRESHOLDS[nearest]!) ? nearest + 1 : nearest;
}

/** Counts scores, and says how many pass each threshold. */
export class Passing {
  readonly #atLevel = new Uint32Array(THRESHOLDS.length + 1);

  add(score: number): void {
    this.#atLevel[levelOf(score)]!++;
  }

  counts(): number[] {
    const counts = THRESHOLDS.map(() => 0);
    for (let i = counts.length - 1, sum = 0; i >= 0; i--) counts[i] = sum += this.#atLevel[i + 1]!;
    return counts;
  }
}

export const pointsOf = (objects: number, right: number[], wrong: number[]): OperatingPoint[] =>
  THRESHOLDS.map((scoreThreshold, i) => {
    const [found, detections] = [right[i]!, right[i]! + wrong[i]!];
    return {
      scoreThreshold,
      f1: found && (2 * found) / (objects + detections),
      precision: detections > 0 ? found / detections : null,
      recall: objects > 0 ? found / objects : null,
    };
  });

/** The highest among equals, as the run may not have seen what a lower one lets through. */
export function bestOf(points: readonly OperatingPoint[]): number {
  const most = Math.max(...points.map(({ f1 }) => f1));
  return most > 0 ? points.findLastIndex(({ f1 }) => f1 === most) : USUAL;
}
