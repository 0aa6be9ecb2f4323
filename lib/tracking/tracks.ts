import type { Box, Detection } from '../base/types';
import { iou } from '../geometry/boxes';
import { assign, NONE } from './assignment';
import { Clock } from './clock';
import { checkDetections } from './frame-checks';
import { toTrackerSettings } from './options';
import type { TrackerOptions } from './types';

const LEAST_OVERLAP = 0.2;

/** The work of `Tracker`. */
export class Tracks {
  readonly #settings: Required<TrackerOptions>;
  readonly #clock: Clock;
  #tracks: { id: number; classId: number; box: Box; seen: number }[] = [];
  #lastId = 0;

  constructor(options: TrackerOptions) {
    this.#settings = toTrackerSettings(options);
    this.#clock = new Clock(this.#settings.fps);
  }

  update<T extends Detection>(
    detections: readonly T[],
    time: number | undefined,
  ): (T & { trackId: number })[] {
    checkDetections(detections);
    this.#clock.advance(time);
    const seen = this.#clock.elapsed;
    const tracks = this.#tracks.filter((each) => seen - each.seen <= this.#settings.maxAgeSeconds);
    this.#tracks = tracks;
    const rows = detections.map(({ box, classId }) =>
      tracks
        .map((track, column) => ({
          column,
          cost: track.classId === classId ? LEAST_OVERLAP - iou(track.box, box) : 0,
        }))
        .filter(({ cost }) => cost < 0),
    );
    return assign(rows, tracks.length).flatMap((column, i) => {
      const detection = detections[i]!;
      if (column === NONE && detection.score < this.#settings.startScore) return [];
      const id = tracks[column]?.id ?? ++this.#lastId;
      tracks[column === NONE ? tracks.length : column] = {
        id,
        classId: detection.classId,
        box: { ...detection.box },
        seen,
      };
      return [{ ...detection, trackId: id }];
    });
  }
}
