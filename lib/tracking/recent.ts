import type { Clock } from './clock';

/** What a counter knows of each track, for as long as the track may come back. */
export class Recent<T> {
  readonly #clock: Clock;
  readonly #maxAgeSeconds: number;
  readonly #entries = new Map<number, { value: T; seen: number }>();
  /** No entry was last seen before this, which spares most frames the search. */
  #oldest = 0;

  constructor(clock: Clock, maxAgeSeconds: number) {
    this.#clock = clock;
    this.#maxAgeSeconds = maxAgeSeconds;
  }

  add(trackId: number, value: T): T {
    this.#entries.set(trackId, { value, seen: this.#clock.elapsed });
    return value;
  }

  /** Notes that the track is in this frame. */
  see(trackId: number): T | undefined {
    const entry = this.#entries.get(trackId);
    if (entry) entry.seen = this.#clock.elapsed;
    return entry?.value;
  }

  values(): T[] {
    return Array.from(this.#entries.values(), ({ value }) => value);
  }

  /** Removes and returns those that have been unseen for too long. */
  expire(): T[] {
    const limit = this.#clock.elapsed - this.#maxAgeSeconds;
    const expired: T[] = [];
    if (this.#oldest >= limit) return expired;
    this.#oldest = this.#clock.elapsed;
    for (const [trackId, { value, seen }] of this.#entries) {
      if (seen >= limit) this.#oldest = Math.min(this.#oldest, seen);
      else {
        this.#entries.delete(trackId);
        expired.push(value);
      }
    }
    return expired;
  }

  /** Removes and returns them all. */
  clear(): T[] {
    const values = this.values();
    this.#entries.clear();
    return values;
  }
}
