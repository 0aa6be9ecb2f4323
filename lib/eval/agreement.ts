// How far two models find the same objects, which needs no annotations.
import type { Detection } from '../base/types';
import { iou } from '../geometry/boxes';

/** A detection's partner may score less, so that a small change at a threshold is no disagreement. */
const COUNTED_SCORE = 0.3;
export const PARTNER_SCORE = 0.15;
const SAME_OBJECT_IOU = 0.5;

export interface Agreement {
  /** Those that either model found. */
  objects: number;
  /** The share of them that both found. It and the two means are null where there are none. */
  share: number | null;
  meanIou: number | null;
  meanScoreChange: number | null;
}

const counts = ({ score }: Detection): boolean => score >= COUNTED_SCORE;

export class AgreementCounter {
  #objects = 0;
  #shared = 0;
  #ious = 0;
  #scoreChanges = 0;

  /** Takes both models' detections in one image, best first. */
  add(first: readonly Detection[], second: readonly Detection[]): void {
    const free = new Set(second);
    for (const one of first) {
      let [partner, best] = [undefined as Detection | undefined, SAME_OBJECT_IOU];
      for (const other of free) {
        const overlap = other.classId === one.classId ? iou(one.box, other.box) : 0;
        if (overlap >= best) [partner, best] = [other, overlap];
      }
      if (partner) free.delete(partner);
      if (!counts(one) && !(partner && counts(partner))) continue;
      this.#objects++;
      if (!partner) continue;
      this.#shared++;
      this.#ious += best;
      this.#scoreChanges += Math.abs(one.score - partner.score);
    }
    this.#objects += [...free].filter(counts).length;
  }

  result(): Agreement {
    const mean = (sum: number, count: number): number | null => (count > 0 ? sum / count : null);
    return {
      objects: this.#objects,
      share: mean(this.#shared, this.#objects),
      meanIou: mean(this.#ious, this.#shared),
      meanScoreChange: mean(this.#scoreChanges, this.#shared),
    };
  }
}
