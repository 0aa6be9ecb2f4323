const USUAL_FPS = 30;

/** The finest step that every container can store, in seconds. */
const LEAST_STEP = 0.001;

/** Gives the frames of a file their times, which start at 0 and always grow. */
export class Timeline {
  /** The latest time between two frames. */
  step: number;
  #last: number | undefined;
  #lastGiven = NaN;
  #offset = NaN;

  constructor(private readonly fps: number | undefined) {
    this.step = 1 / (fps ?? USUAL_FPS);
  }

  /** A frame without a time, or whose time goes back, follows the last one after a usual step. */
  place(time = NaN): number {
    const given = this.fps ? NaN : time;
    const following = this.#last === undefined ? 0 : this.#last + this.step;
    if (!(given >= this.#lastGiven)) this.#offset = following - given;
    else if (given - this.#lastGiven >= LEAST_STEP) this.step = given - this.#lastGiven;
    this.#lastGiven = given;
    const placed = Number.isNaN(given) ? following : given + this.#offset;
    return (this.#last = Math.max(placed, (this.#last ?? -Infinity) + LEAST_STEP));
  }
}
