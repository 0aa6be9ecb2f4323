// Tracks and counts through one video.
import type { Detection, Guide, Point } from '../../base/types';
import { LineCounter, Tracker, ZoneCounter } from '../../tracking/on-demand';
import type { CounterOptions, TrackerOptions } from '../../tracking/types';
import { Trails } from '../../video/trails';
import type { Crossing, Found, Summary, Visit } from './entry';

export interface Place {
  name: string;
  points: Point[];
}

export interface TrackingPlan extends TrackerOptions, Pick<CounterOptions, 'anchor'> {
  lines: Place[];
  zones: Place[];
  trails: boolean;
  /** A drawing that hides objects must also hide those that have no track yet. */
  blur: boolean;
}

/** What a drawing shows of a frame. */
export interface Scene {
  detections: Detection[];
  guides?: Guide[];
}

/** From the middle of a line, the way that counts as in. */
function arrowOf([from, to]: Point[], length: number): Guide {
  const [dx, dy] = [to!.x - from!.x, to!.y - from!.y];
  const scale = length / Math.hypot(dx, dy);
  const at = (along: number, across: number): Point => ({
    x: from!.x + dx / 2 + scale * (along * dx - across * dy),
    y: from!.y + dy / 2 + scale * (along * dy + across * dx),
  });
  return { points: [at(0, 0), at(0, 1), at(-0.3, 0.6), at(0, 1), at(0.3, 0.6)] };
}

export class Follower {
  readonly #tracker: Tracker;
  readonly #lines: (Place & { counter: LineCounter })[];
  readonly #zones: (Place & { counter: ZoneCounter; seconds: number })[];
  readonly #trails: Trails | undefined;
  #time = -Infinity;
  #frames = 0;
  #dropped = 0;
  #tracks = 0;
  #highestId = -1;

  constructor(
    { lines, zones, trails, anchor, maxAgeSeconds, startScore }: TrackingPlan,
    private readonly file: string,
  ) {
    this.#tracker = new Tracker({ maxAgeSeconds, startScore });
    this.#lines = lines.map((line) => ({
      ...line,
      counter: new LineCounter(line.points[0]!, line.points[1]!, { anchor }),
    }));
    this.#zones = zones.map((zone) => ({
      ...zone,
      counter: new ZoneCounter(zone.points, { anchor, maxAgeSeconds }),
      seconds: 0,
    }));
    this.#trails = trails ? new Trails() : undefined;
  }

  /** Returns the entry with only its tracked detections, and with its events. */
  follow(found: Found): Found {
    // The times of a damaged file may go back.
    const time = (this.#time = Math.max(found.time!, this.#time));
    this.#frames++;
    this.#dropped += found.dropped ?? 0;
    const detections = this.#tracker.update(found.detections, time);
    const newIds = detections.map(({ trackId }) => trackId).filter((id) => id > this.#highestId);
    this.#tracks += newIds.length;
    this.#highestId = Math.max(this.#highestId, ...newIds);
    if (this.#lines.length + this.#zones.length === 0) return { ...found, detections };
    const crossings = this.#lines.flatMap(({ name, counter }) =>
      counter
        .update(detections, time)
        .map((event): Crossing => ({ type: 'cross', line: name, ...event })),
    );
    const visits = this.#zones.flatMap((zone) =>
      zone.counter.update(detections, time).map(({ type, ...event }): Visit => {
        zone.seconds += event.seconds ?? 0;
        return { type, zone: zone.name, ...event };
      }),
    );
    return { ...found, detections, events: [...crossings, ...visits] };
  }

  /** For the entry that `follow` has just returned. */
  sceneOf({ detections, width, height }: Found): Scene {
    const lines = this.#lines.flatMap(({ name, points, counter: { counts } }) => [
      { points, caption: `${name}: ${counts.in} in, ${counts.out} out` },
      arrowOf(points, (width + height) / 60),
    ]);
    const zones = this.#zones.map(({ name, points, counter }) => ({
      points: [...points, points[0]!],
      caption: `${name}: ${counter.occupancy} inside, ${counter.counts.enter} entered`,
    }));
    return {
      detections: this.#trails?.follow(detections, this.#time) ?? detections,
      guides: [...zones, ...lines],
    };
  }

  /** Whoever is still inside has not left, and so is in the occupancy and not among the exits. */
  summary(): Summary {
    const lines = this.#lines.map(({ name, counter }) => ({
      name,
      ...counter.counts,
      byLabel: counter.countsByLabel,
    }));
    const zones = this.#zones.map(({ name, counter, seconds }) => ({
      name,
      ...counter.counts,
      occupancy: counter.occupancy,
      meanSeconds: counter.counts.exit > 0 ? seconds / counter.counts.exit : undefined,
      byLabel: counter.countsByLabel,
    }));
    const { file } = this;
    return {
      type: 'summary',
      file,
      frames: this.#frames,
      dropped: this.#dropped,
      tracks: this.#tracks,
      lines,
      zones,
    };
  }
}
