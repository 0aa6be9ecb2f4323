// Decides which sighting belongs to which track. Sightings come from left to right.
import { iou } from '../geometry/boxes';
import { assign, NONE, type Option } from './assignment';
import { type Shape, type Sighting, sizeOf, toBox } from './sighting';
import type { Track } from './track';

// Costs are negative log likelihoods. A match must cost less than the sighting's being a new object.
const NEW_OBJECT = 0.5;
const LOST_COST = 1;
const UNCONFIRMED_COST = 3;
/** For each factor of e by which a sighting's trust falls short. */
const DOUBT_COST = 3;

/** How far to look, in sizes, beyond three standard deviations of the prediction. */
const REACH = 1.5;
/** How far a new object may move between its first two frames, in sizes. */
const FIRST_LEAP = 3;
/** How far any other may move in a frame, beyond what its speed explains. */
const LEAP = 0.5;
/** Below this many sizes a second, an object stands still. */
const STILL = 0.3;
/** The least IoU of two boxes that are taken for one object without a prediction. */
const LIKENESS = 0.6;

export interface Match {
  track: Track;
  seen: Sighting;
}

export const overlapOf = (a: Shape, b: Shape): number => iou(toBox(a), toBox(b));

function firstFrom(sightings: readonly Sighting[], x: number): number {
  let low = 0;
  for (let high = sightings.length; low < high;) {
    const middle = (low + high) >>> 1;
    if (sightings[middle]!.x < x) low = middle + 1;
    else high = middle;
  }
  return low;
}

interface Rule {
  centre(track: Track): Shape;
  reach(track: Track): number;
  /** Only a cost below 0 is a match. */
  cost(track: Track, seen: Sighting): number;
}

function match(tracks: readonly Track[], sightings: readonly Sighting[], rule: Rule): Match[] {
  const rows = tracks.map((track) => {
    const { x, y } = rule.centre(track);
    const reach = rule.reach(track);
    const options: Option[] = [];
    for (let column = firstFrom(sightings, x - reach); column < sightings.length; column++) {
      const seen = sightings[column]!;
      if (seen.x > x + reach) break;
      if (Math.abs(seen.y - y) > reach || seen.classId !== track.last.classId) continue;
      const cost = track.id || seen.canStart ? rule.cost(track, seen) : 0;
      if (cost < 0) options.push({ column, cost });
    }
    return options;
  });
  const matches: Match[] = [];
  assign(rows, sightings.length).forEach((column, row) => {
    if (column !== NONE) matches.push({ track: tracks[row]!, seen: sightings[column]! });
  });
  return matches;
}

/** The likeliest matches. `shake` is the variance of the camera's unknown movement. */
export const matchByMotion = (
  tracks: readonly Track[],
  sightings: readonly Sighting[],
  shake: number,
): Match[] =>
  match(tracks, sightings, {
    centre: ({ motion }) => motion,
    reach: ({ motion }) => REACH * motion.size + 3 * Math.sqrt(motion.positionVariance),
    cost: (track, seen) =>
      track.motion.surprise(seen, shake) -
      DOUBT_COST * Math.log(seen.trust) +
      (track.isLost ? LOST_COST : 0) +
      (track.id ? 0 : UNCONFIRMED_COST) -
      NEW_OBJECT,
  });

/** How far from its last box a track that is not lost may be, in sizes. */
const leapOf = ({ isNew, motion, unseenSeconds }: Track): number =>
  isNew ? FIRST_LEAP : LEAP + motion.speed * unseenSeconds;

/**
 * For what the predictions miss: an object that is fast from the start, one that stops or bounces,
 * a very faint box, and a wait so long that a prediction says nothing. A like box near the last one
 * is the object.
 */
export const matchByPlace = (tracks: readonly Track[], sightings: readonly Sighting[]): Match[] =>
  match(tracks, sightings, {
    centre: ({ last }) => last,
    reach: (track) => (track.isLost ? 1 : leapOf(track)) * sizeOf(track.last),
    cost(track, seen) {
      const { last } = track;
      if (!seen.canStart) return track.isLost ? 0 : LIKENESS - overlapOf(last, seen);
      // Where a moving object was lost, as at a door, the next one will pass too.
      if (track.isLost) return track.motion.speed < STILL ? LIKENESS - overlapOf(last, seen) : 0;
      const likeness = overlapOf(last, {
        x: last.x,
        y: last.y,
        width: seen.width,
        height: seen.height,
      });
      const distance = Math.hypot(seen.x - last.x, seen.y - last.y) / sizeOf(last);
      return Math.max(0, likeness - LIKENESS) * (distance / leapOf(track) - 1);
    },
  });
