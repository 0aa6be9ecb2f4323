import type { Detection, Point } from '../base/types';

const TRAIL_SECONDS = 2;
/** Bounds a trail even where time stands still. */
const MOST_POINTS = 120;

/** Remembers where each track has lately been. */
export class Trails {
  readonly #points = new Map<number, (Point & { time: number })[]>();

  /** One call for each frame. A trail joins the centres of the boxes. */
  follow<T extends Pick<Detection, 'box' | 'trackId'>>(
    detections: readonly T[],
    time: number,
  ): (T & { trail?: Point[] })[] {
    for (const [id, points] of this.#points) {
      const recent = points.filter((point) => Math.abs(time - point.time) <= TRAIL_SECONDS);
      if (recent.length > 0) this.#points.set(id, recent.slice(-MOST_POINTS));
      else this.#points.delete(id);
    }
    return detections.map((detection) => {
      const { trackId, box } = detection;
      if (trackId === undefined) return detection;
      const centre = { x: (box.x1 + box.x2) / 2, y: (box.y1 + box.y2) / 2, time };
      const trail = [...(this.#points.get(trackId) ?? []), centre];
      this.#points.set(trackId, trail);
      return { trail, ...detection };
    });
  }
}
