import type { Box, Detection } from '../base/types';

/** Boxes down to this share of `startScore` can continue a track. */
const LOW_SHARE = 0.4;
/** The weight of each frame in a class's usual best score. */
const ADAPTATION = 0.05;
/** The standard deviation of a trusted box's edge, in sizes. */
const EDGE_NOISE = 0.07;
/** A box with no trust at all has this many times that noise again. */
const DOUBT_NOISE = 1.5;

/** A box by its centre. */
export interface Shape {
  x: number;
  y: number;
  width: number;
  height: number;
}

/** A detection, as the tracker weighs it. */
export interface Sighting extends Shape {
  /** In the caller's list. */
  index: number;
  classId: number;
  canStart: boolean;
  /** Its score as a share of its class's usual best score, up to 1. */
  trust: number;
  /** The variance of each edge, in squared sizes. */
  noise: number;
}

/** The unit of all distances, so that pixels do not matter. A box with no area still has one. */
export const sizeOf = ({ width, height }: Shape): number =>
  Math.max(Math.sqrt(width * height), (width + height) / 20, 1e-9);

export const toBox = ({ x, y, width, height }: Shape): Box => ({
  x1: x - width / 2,
  y1: y - height / 2,
  x2: x + width / 2,
  y2: y + height / 2,
});

/** One detector's 0.4 is as sure as another's 0.9, so scores are judged against recent ones. */
export class Scores {
  readonly #startScore: number;
  readonly #usualBest = new Map<number, number>();

  constructor(startScore: number) {
    this.#startScore = startScore;
  }

  /** Returns the detections that can be on a track, from left to right. */
  weigh(detections: readonly Detection[]): Sighting[] {
    this.#adaptTo(detections);
    const sightings: Sighting[] = [];
    detections.forEach(({ box: { x1, y1, x2, y2 }, score, classId }, index) => {
      if (score < LOW_SHARE * this.#startScore) return;
      const usualBest = this.#usualBest.get(classId) ?? 0;
      const trust = score < usualBest ? score / usualBest : 1;
      sightings.push({
        x: (x1 + x2) / 2,
        y: (y1 + y2) / 2,
        width: x2 - x1,
        height: y2 - y1,
        index,
        classId,
        canStart: score >= this.#startScore,
        trust,
        noise: (EDGE_NOISE * (1 + DOUBT_NOISE * (1 - trust))) ** 2,
      });
    });
    return sightings.sort((a, b) => a.x - b.x || a.y - b.y);
  }

  #adaptTo(detections: readonly Detection[]): void {
    const best = new Map<number, number>();
    for (const { classId, score } of detections)
      if (score >= (best.get(classId) ?? this.#startScore)) best.set(classId, score);
    for (const [classId, score] of best) {
      const usual = this.#usualBest.get(classId) ?? score;
      this.#usualBest.set(classId, usual + ADAPTATION * (score - usual));
    }
  }
}
