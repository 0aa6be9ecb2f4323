// Nothing can stop libvips from outside, so a job's time is judged before it is spent.
import type { Sharp } from 'sharp';
import { HalfboxError } from '../base/errors';

/** Every job starts in the quick lane, and moves to the slow one if it would keep others waiting. */
export type Lane = 'quick' | 'slow';

/** `expected` bounds the estimates, and `timeout` catches some of what no header shows. */
const SECONDS = {
  quick: { expected: 0.4, timeout: 2 },
  slow: { expected: Infinity, timeout: 120 },
};

/** Only the quick lane throws it, and no caller sees it. */
export class OverBudget extends Error {}

export class Budget {
  #nanoseconds = 0;

  constructor(
    private readonly name: string,
    private readonly lane: Lane,
  ) {}

  /** Whether the job may yet be given up, and done again in the slow lane. */
  get mayStartAgain(): boolean {
    return this.lane === 'quick';
  }

  /** Announces work by a rough estimate, which decides the lane and never refuses an image. */
  expect(nanoseconds: number): void {
    this.#nanoseconds += nanoseconds;
    if (this.#nanoseconds > SECONDS[this.lane].expected * 1e9) throw new OverBudget();
  }

  /** A timeout is told by the clock, because libvips shares one error message among all threads. */
  async limit<T>(pipeline: Sharp, run: (pipeline: Sharp) => Promise<T>): Promise<T> {
    const seconds = SECONDS[this.lane].timeout;
    const start = performance.now();
    try {
      return await run(pipeline.timeout({ seconds }));
    } catch (error) {
      if (performance.now() - start < seconds * 1000) throw error;
      if (this.lane === 'quick') throw new OverBudget();
      const message = `Cannot use ${this.name}: it takes over ${seconds} seconds. Shrink it.`;
      throw new HalfboxError('IMAGE_TOO_LARGE', message);
    }
  }
}

/** Whether an error is a decoder's own, which says no more than that the file is at fault. */
export const isDamage = (error: unknown): boolean =>
  !(error instanceof HalfboxError || error instanceof OverBudget);
