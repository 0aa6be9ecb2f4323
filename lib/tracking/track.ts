import { Motion } from './motion';
import type { Sighting } from './sighting';

/** A track is confirmed when its sightings' trust adds up to more than this. */
const PROOF = 1;
/** The frames in a row that an unconfirmed track may miss. */
const GRACE = 1;

/** One object. */
export class Track {
  /** 0 until it is confirmed. */
  id = 0;
  motion: Motion;
  last: Sighting;
  unseenSeconds = 0;
  /** The frames since it was seen, with the current one. */
  unseenFrames = 0;
  /** It has one sighting, and so no velocity. */
  isNew = true;
  #evidence: number;

  constructor(seen: Sighting) {
    this.motion = new Motion(seen);
    this.last = seen;
    this.#evidence = seen.trust;
  }

  get isProven(): boolean {
    return this.#evidence > PROOF;
  }

  /** It was missing from the frame before. */
  get isLost(): boolean {
    return this.unseenFrames > 1;
  }

  /** Moves on to a new frame, and returns whether the track lives to see it. */
  advance(seconds: number, maxAgeSeconds: number): boolean {
    this.motion.predict(seconds);
    this.unseenSeconds += seconds;
    const misses = this.unseenFrames++;
    return this.unseenSeconds <= maxAgeSeconds && (this.id > 0 || misses <= GRACE);
  }

  /** Takes a sighting that fits the prediction. */
  follow(seen: Sighting): void {
    this.motion.correct(seen);
    this.#evidence += seen.trust;
    this.#see(seen);
  }

  /** Takes a sighting that does not. Unless the boxes overlap, the next one must bear it out. */
  restart(seen: Sighting, overlap: number): void {
    this.motion = this.isLost
      ? new Motion(seen)
      : Motion.between(this.last, seen, this.unseenSeconds);
    this.#evidence += seen.trust * overlap;
    this.#see(seen);
  }

  #see(seen: Sighting): void {
    this.last = seen;
    this.isNew = false;
    this.unseenSeconds = this.unseenFrames = 0;
  }
}
