import type { Detection, Point } from '../base/types';
import { anchorOf, isNear, type Segment, Side } from './boundary';
import { Clock } from './clock';
import { checkTracked } from './frame-checks';
import { MAX_AGE_SECONDS, toCounterSettings } from './options';
import { contains, toEdges } from './polygon';
import { Recent } from './recent';
import { Tally } from './tally';
import type { CounterOptions, Occupant, ZoneEvent } from './types';

interface Visitor {
  readonly trackId: number;
  /** True inside. */
  readonly side: Side;
  /** As it entered, so that each label's entries and exits balance. */
  label: string;
  enteredAt: number;
  seenAt: number;
}

const isInside = ({ side }: Visitor): boolean => side.current;

const toOccupant = ({ trackId, label, enteredAt, seenAt }: Visitor): Occupant => ({
  trackId,
  label,
  seconds: seenAt - enteredAt,
});

/** The work of `ZoneCounter`. */
export class Zone {
  readonly tally = new Tally({ enter: 0, exit: 0 });
  readonly #edges: Segment[];
  readonly #anchor: CounterOptions['anchor'];
  readonly #clock: Clock;
  readonly #visitors: Recent<Visitor>;

  constructor(polygon: readonly Point[], options: CounterOptions) {
    this.#edges = toEdges(polygon);
    const { anchor, fps, maxAgeSeconds } = toCounterSettings(options, MAX_AGE_SECONDS);
    this.#anchor = anchor;
    this.#clock = new Clock(fps);
    this.#visitors = new Recent(this.#clock, maxAgeSeconds);
  }

  get occupants(): Occupant[] {
    return this.#visitors.values().filter(isInside).map(toOccupant);
  }

  update(tracked: readonly Detection[], time: number | undefined): ZoneEvent[] {
    checkTracked(tracked);
    this.#clock.advance(time);
    const events: ZoneEvent[] = [];
    for (const { trackId, label, box } of tracked) {
      const visitor = this.#visitors.see(trackId) ?? this.#meet(trackId, label);
      visitor.seenAt = this.#clock.time;
      const anchor = anchorOf(box, this.#anchor);
      const isClear = !this.#edges.some((edge) => isNear(edge, anchor));
      if (visitor.side.observe(contains(this.#edges, anchor), isClear))
        events.push(isInside(visitor) ? this.#enter(visitor, label) : this.#exit(visitor));
    }
    return this.#exitAll(this.#visitors.expire()).concat(events);
  }

  finish(): ZoneEvent[] {
    return this.#exitAll(this.#visitors.clear());
  }

  /** A new track comes from far outside, so one that appears inside enters at once. */
  #meet(trackId: number, label: string): Visitor {
    const side = new Side(false, true);
    return this.#visitors.add(trackId, { trackId, side, label, enteredAt: 0, seenAt: 0 });
  }

  #enter(visitor: Visitor, label: string): ZoneEvent {
    visitor.label = label;
    visitor.enteredAt = visitor.seenAt;
    this.tally.add(label, 'enter');
    return { trackId: visitor.trackId, label, type: 'enter' };
  }

  #exit(visitor: Visitor): ZoneEvent {
    const { trackId, label, seconds } = toOccupant(visitor);
    this.tally.add(label, 'exit');
    return { trackId, label, type: 'exit', seconds };
  }

  #exitAll(visitors: Visitor[]): ZoneEvent[] {
    return visitors.filter(isInside).map((visitor) => this.#exit(visitor));
  }
}
