import type { Detection } from '../base/types';
import { followCamera } from './camera';
import { Clock } from './clock';
import { checkDetections } from './frame-checks';
import { matchByMotion, matchByPlace, overlapOf } from './matching';
import { toTrackerSettings } from './options';
import { Scores, type Sighting } from './sighting';
import { Track } from './track';
import type { TrackerOptions } from './types';

/** However slow the frames, a track lasts this many of their steps, or none would see a second. */
const LEAST_STEPS = 1.5;

/** The work of `Tracker`. */
export class Tracks {
  readonly #clock: Clock;
  readonly #scores: Scores;
  readonly #maxAgeSeconds: number;
  #tracks: Track[] = [];
  #lastId = 0;

  constructor(options: TrackerOptions) {
    const { fps, maxAgeSeconds, startScore } = toTrackerSettings(options);
    this.#clock = new Clock(fps);
    this.#scores = new Scores(startScore);
    this.#maxAgeSeconds = maxAgeSeconds;
  }

  update<T extends Detection>(
    detections: readonly T[],
    time: number | undefined,
  ): (T & { trackId: number })[] {
    checkDetections(detections);
    const isFirstFrame = this.#clock.elapsed === 0;
    const maxAge = Math.max(this.#maxAgeSeconds, LEAST_STEPS * this.#clock.step);
    this.#clock.advance(time);
    this.#tracks = this.#tracks.filter((track) => track.advance(this.#clock.step, maxAge));

    const owners = new Array<Track | undefined>(detections.length).fill(undefined);
    this.#place(this.#scores.weigh(detections), owners);

    const tracked: (T & { trackId: number })[] = [];
    owners.forEach((track, i) => {
      // What is there from the start had no earlier frame in which to prove itself.
      if (track && (isFirstFrame || track.isProven)) track.id ||= ++this.#lastId;
      if (track?.id) tracked.push({ ...detections[i]!, trackId: track.id });
    });
    return tracked;
  }

  /** Puts each sighting on a track, if it can, and notes that in `owners`. */
  #place(sightings: readonly Sighting[], owners: (Track | undefined)[]): void {
    followCamera(this.#tracks, sightings, this.#clock.step);
    for (const { track, seen } of matchByMotion(this.#tracks, sightings, 0)) {
      track.follow(seen);
      owners[seen.index] = track;
    }
    const unseen = this.#tracks.filter(({ unseenFrames }) => unseenFrames > 0);
    const strays = sightings.filter(({ index }) => !owners[index]);
    for (const { track, seen } of matchByPlace(unseen, strays)) {
      // A faint box is too rough to give a new velocity.
      if (seen.canStart) track.restart(seen, overlapOf(track.last, seen));
      else track.follow(seen);
      owners[seen.index] = track;
    }
    for (const seen of strays)
      if (seen.canStart && !owners[seen.index])
        this.#tracks.push((owners[seen.index] = new Track(seen)));
  }
}
