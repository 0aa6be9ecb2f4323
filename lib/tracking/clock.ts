import { invalid } from '../base/invalid';

/** A frame that repeats a timestamp still ages the tracks, so a stuck clock cannot fill the memory. */
const REPEATED_STEP = 0.001;

/** Turns the callers' timestamps into steps. */
export class Clock {
  /** Of the latest frame, in seconds. */
  time = -Infinity;
  /** The seconds since the frame before, always above 0. */
  step: number;
  /** The sum of the steps. */
  elapsed = 0;
  readonly #usualStep: number;

  constructor(fps: number) {
    this.step = this.#usualStep = 1 / fps;
  }

  /** Changes nothing if it throws. */
  advance(time: number | undefined): void {
    const isFirst = this.time === -Infinity;
    const now = time ?? (isFirst ? 0 : this.time + this.#usualStep);
    if (!Number.isFinite(now)) throw invalid('time', 'a finite number of seconds', time);
    if (now < this.time)
      throw invalid('time', `at least the last frame's, ${this.time}, within one video`, time);
    if (!isFirst) this.step = now - this.time || REPEATED_STEP;
    this.time = now;
    this.elapsed += this.step;
  }
}
