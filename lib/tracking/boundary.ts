// Where a box is, relative to a line or to an edge of a zone.
import type { Box, Point } from '../base/types';
import type { CounterOptions } from './types';

/** The share of its own width and height by which a box may jitter each way. */
const JITTER = 0.25;

export interface Segment {
  from: Point;
  to: Point;
}

/** The point of a box that counts, and how far it may jitter. */
export interface Anchor extends Point {
  slackX: number;
  slackY: number;
}

export const anchorOf = ({ x1, y1, x2, y2 }: Box, kind: CounterOptions['anchor']): Anchor => ({
  x: (x1 + x2) / 2,
  y: kind === 'bottom' ? y2 : (y1 + y2) / 2,
  slackX: JITTER * (x2 - x1),
  slackY: JITTER * (y2 - y1),
});

/** The distance from the endless line, times the segment's length. It is positive on the right. */
export const offset = ({ from, to }: Segment, { x, y }: Point): number =>
  (to.x - from.x) * (y - from.y) - (to.y - from.y) * (x - from.x);

/** The most that jitter can add to `offset`. */
export const slack = ({ from, to }: Segment, { slackX, slackY }: Anchor): number =>
  Math.abs(to.x - from.x) * slackY + Math.abs(to.y - from.y) * slackX;

/** Negative if the endless line parts the other segment's ends, and 0 if it touches one. */
export const parting = (line: Segment, { from, to }: Segment): number =>
  Math.sign(offset(line, from)) * Math.sign(offset(line, to));

/** Whether jitter could take the anchor across the segment. */
export function isNear(segment: Segment, anchor: Anchor): boolean {
  const { from, to } = segment;
  return (
    anchor.x + anchor.slackX >= Math.min(from.x, to.x) &&
    anchor.x - anchor.slackX <= Math.max(from.x, to.x) &&
    anchor.y + anchor.slackY >= Math.min(from.y, to.y) &&
    anchor.y - anchor.slackY <= Math.max(from.y, to.y) &&
    Math.abs(offset(segment, anchor)) <= slack(segment, anchor)
  );
}

/**
 * The side of a boundary that a track counts as being on. A change counts at once, but the next
 * one waits until the track has been clear of the boundary, on either side.
 */
export class Side {
  constructor(
    public current: boolean,
    private hasBeenClear: boolean,
  ) {}

  /** Lets the next change count. */
  release(): void {
    this.hasBeenClear = true;
  }

  /** Returns whether the side changed. */
  observe(side: boolean, isClear: boolean): boolean {
    this.hasBeenClear ||= isClear;
    if (side === this.current || !this.hasBeenClear) return false;
    this.current = side;
    this.hasBeenClear = isClear;
    return true;
  }
}
