import { invalid } from '../base/invalid';
import { check } from '../base/schemas';
import type { Detection, Point } from '../base/types';
import { type Anchor, anchorOf, offset, parting, type Segment, Side, slack } from './boundary';
import { Clock } from './clock';
import { checkTracked } from './frame-checks';
import { POINT, toCounterSettings } from './options';
import { Recent } from './recent';
import { Tally } from './tally';
import type { CounterOptions, LineEvent } from './types';

/** Waiting delays no event here, so it can outlast any tracker's memory. */
const MAX_AGE_SECONDS = 60;

/** One track's way past a line. */
class Passage {
  readonly #line: Segment;
  readonly #side: Side;
  #last: Point;
  #wasRight: boolean;
  /** Whether it last changed sides between the line's ends, and not around them. */
  #wentThrough = false;
  /** Where it appeared, until it first crosses. */
  #startOffset: number | undefined;

  constructor(line: Segment, anchor: Anchor) {
    this.#line = line;
    this.#last = anchor;
    this.#startOffset = offset(line, anchor);
    this.#wasRight = this.#startOffset > 0;
    this.#side = new Side(this.#wasRight, Math.abs(this.#startOffset) > slack(line, anchor));
  }

  moveTo(anchor: Anchor): LineEvent['direction'] | undefined {
    const distance = offset(this.#line, anchor);
    const isRight = distance === 0 ? this.#wasRight : distance > 0;
    if (isRight !== this.#wasRight)
      this.#wentThrough = parting({ from: this.#last, to: anchor }, this.#line) <= 0;
    this.#last = anchor;
    this.#wasRight = isRight;

    const margin = slack(this.#line, anchor);
    // At a door, a track may begin and end without ever being clear of the line.
    const hasTravelled = Math.abs(distance - (this.#startOffset ?? distance)) > margin;
    if (hasTravelled) this.#side.release();
    if (!this.#side.observe(isRight, Math.abs(distance) > margin)) return undefined;
    this.#startOffset = undefined;
    if (!this.#wentThrough) return undefined;
    return isRight ? 'in' : 'out';
  }
}

/** The work of `LineCounter`. */
export class Line {
  readonly tally = new Tally({ in: 0, out: 0 });
  readonly #segment: Segment;
  readonly #anchor: CounterOptions['anchor'];
  readonly #clock: Clock;
  readonly #passages: Recent<Passage>;

  constructor(from: Point, to: Point, options: CounterOptions) {
    this.#segment = { from: check('from', POINT, from), to: check('to', POINT, to) };
    if (from.x === to.x && from.y === to.y) throw invalid('to', 'another point than from', to);
    const { anchor, fps, maxAgeSeconds } = toCounterSettings(options, MAX_AGE_SECONDS);
    this.#anchor = anchor;
    this.#clock = new Clock(fps);
    this.#passages = new Recent(this.#clock, maxAgeSeconds);
  }

  update(tracked: readonly Detection[], time: number | undefined): LineEvent[] {
    checkTracked(tracked);
    this.#clock.advance(time);
    const events: LineEvent[] = [];
    for (const { trackId, label, box } of tracked) {
      const anchor = anchorOf(box, this.#anchor);
      const passage = this.#passages.see(trackId);
      // A track that appears exactly on the line has no side yet.
      if (!passage && offset(this.#segment, anchor) !== 0)
        this.#passages.add(trackId, new Passage(this.#segment, anchor));
      const direction = passage?.moveTo(anchor);
      if (!direction) continue;
      this.tally.add(label, direction);
      events.push({ trackId, label, direction });
    }
    this.#passages.expire();
    return events;
  }
}
