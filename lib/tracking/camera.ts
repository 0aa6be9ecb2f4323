// A camera that pans or shakes moves every box alike, so its movement shows without any pixels.
import type { Point } from '../base/types';
import { type Match, matchByMotion } from './matching';
import { TAIL } from './motion';
import type { Sighting } from './sighting';
import type { Track } from './track';

/** The standard deviation of the camera's movement after one second, in mean sizes. */
const SHAKE = 0.8;
/** A movement that lasts this many seconds is taken for a pan, which will go on. */
const PAN_SECONDS = 0.2;
/** With fewer tracks, one object's turn would pass for the camera's. */
const QUORUM = 3;
const ROUNDS = 3;

/** The likeliest shift that all the matches share. Reweighting sets aside those that disagree. */
function commonShift(matches: readonly Match[], shake: number): Point {
  let shift = { x: 0, y: 0 };
  for (let round = 0; round < ROUNDS; round++) {
    const sum = { x: 0, y: 0, weight: 1 / shake };
    for (const {
      track: { motion },
      seen,
    } of matches) {
      const dx = seen.x - motion.x;
      const dy = seen.y - motion.y;
      const miss = round && (dx - shift.x) ** 2 + (dy - shift.y) ** 2;
      const weight = (TAIL + 2) / (TAIL * motion.centreSpread(seen) + miss);
      sum.x += weight * dx;
      sum.y += weight * dy;
      sum.weight += weight;
    }
    shift = { x: sum.x / sum.weight, y: sum.y / sum.weight };
  }
  return shift;
}

/** Moves all predictions, of hidden objects too, by what the camera did in the last `seconds`. */
export function followCamera(
  tracks: readonly Track[],
  sightings: readonly Sighting[],
  seconds: number,
): void {
  const confirmed = tracks.filter(({ id }) => id);
  if (confirmed.length < QUORUM) return;
  const meanSize = confirmed.reduce((sum, { motion }) => sum + motion.size, 0) / confirmed.length;
  const shake = (SHAKE * meanSize) ** 2 * seconds;
  const matches = matchByMotion(confirmed, sightings, shake);
  if (matches.length < QUORUM) return;
  const shift = commonShift(matches, shake);
  const rate = -Math.expm1(-seconds / PAN_SECONDS) / seconds;
  for (const { motion } of tracks) motion.shift(shift, rate);
}
