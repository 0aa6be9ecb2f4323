// The public classes. Each loads its code when it is made, so a program without one pays nothing.
/* eslint-disable @typescript-eslint/no-require-imports */
import type { Detection, Point } from '../base/types';
import type * as Line from './line';
import type * as Tracks from './tracks';
import type {
  CounterOptions,
  LineCounts,
  LineEvent,
  Occupant,
  TrackerOptions,
  ZoneCounts,
  ZoneEvent,
} from './types';
import type * as Zone from './zone';

/** Follows objects from frame to frame of one video. */
export class Tracker {
  readonly #tracks: Tracks.Tracks;

  constructor(options: TrackerOptions = {}) {
    this.#tracks = new (require('./tracks') as typeof Tracks).Tracks(options);
  }

  /**
   * One call for each frame, with its time in seconds. Returns copies of the detections that are on
   * a confirmed track, in the order given.
   */
  update<T extends Detection>(
    detections: readonly T[],
    time?: number,
  ): (T & { trackId: number })[] {
    return this.#tracks.update(detections, time);
  }
}

/** Counts the tracks that cross a segment. */
export class LineCounter {
  readonly #line: Line.Line;

  /** Facing from `from` to `to` on the screen, 'in' is a crossing from the left to the right. */
  constructor(from: Point, to: Point, options: CounterOptions = {}) {
    this.#line = new (require('./line') as typeof Line).Line(from, to, options);
  }

  /** One call for each frame, with what `Tracker` returned. Returns that frame's crossings. */
  update(tracked: readonly Detection[], time?: number): LineEvent[] {
    return this.#line.update(tracked, time);
  }

  get counts(): LineCounts {
    return this.#line.tally.total;
  }

  get countsByLabel(): Record<string, LineCounts> {
    return this.#line.tally.byLabel;
  }
}

/** Counts the tracks that enter and leave a polygon, and times their stays. */
export class ZoneCounter {
  readonly #zone: Zone.Zone;

  constructor(polygon: readonly Point[], options: CounterOptions = {}) {
    this.#zone = new (require('./zone') as typeof Zone).Zone(polygon, options);
  }

  /** One call for each frame, with what `Tracker` returned. Returns that frame's events. */
  update(tracked: readonly Detection[], time?: number): ZoneEvent[] {
    return this.#zone.update(tracked, time);
  }

  /** Ends every stay, as at the end of a video, and returns the exits. */
  finish(): ZoneEvent[] {
    return this.#zone.finish();
  }

  /** How many tracks are inside, with those that are briefly hidden. */
  get occupancy(): number {
    const { enter, exit } = this.counts;
    return enter - exit;
  }

  get occupants(): Occupant[] {
    return this.#zone.occupants;
  }

  get counts(): ZoneCounts {
    return this.#zone.tally.total;
  }

  get countsByLabel(): Record<string, ZoneCounts> {
    return this.#zone.tally.byLabel;
  }
}
