// The range of values that a tensor's 256 levels cover.
import type { Quantisation } from '../graph/nchwc/features';
import type { Distribution } from './histogram';

const STEPS = 255;
const SMALLEST_SCALE = 1e-8;

/** Large values are rare, but they are what marks an object. */
const CLIPPING_WEIGHT = 2;

/** The shares of the whole range that are tried at each end, down to a sixteenth. */
const SHARES = Array.from({ length: 48 }, (_, i) => 2 ** (-i / 12));

/** A bin this many steps from zero is too wide to show how its values round. */
const RESOLVED_STEPS = 16;

/** It includes zero. */
export interface Range {
  low: number;
  high: number;
}

export const hullOf = (a: Range, b: Range): Range => ({
  low: Math.min(a.low, b.low),
  high: Math.max(a.high, b.high),
});

export function toQuantisation({ low, high }: Range): Quantisation {
  const scale = Math.fround(Math.max((high - low) / STEPS, SMALLEST_SCALE));
  return { scale, zero: Math.min(STEPS, Math.round(Math.abs(low) / scale)) };
}

const wholeRange = ({ values }: Distribution): Range => ({
  low: values.reduce((least, value) => Math.min(least, value), 0),
  high: values.reduce((most, value) => Math.max(most, value), 0),
});

function squaredError({ values, counts }: Distribution, range: Range): number {
  const { scale, zero } = toQuantisation(range);
  let sum = 0;
  for (let i = 0; i < values.length; i++) {
    const level = values[i]! / scale;
    const rounding = Math.abs(level) < RESOLVED_STEPS ? (level - Math.round(level)) ** 2 : 1 / 12;
    const past = Math.max(level + zero - STEPS, -zero - level);
    sum += counts[i]! * (past > 0.5 ? CLIPPING_WEIGHT * past * past : rounding);
  }
  return sum * scale * scale;
}

/** The range with the least squared error. Each end is searched in turn. */
export function bestRange(distribution: Distribution): Range {
  const whole = wholeRange(distribution);
  let [best, least] = [whole, squaredError(distribution, whole)];
  for (const end of ['high', 'low', 'high'] as const) {
    for (const share of SHARES) {
      const range = { ...best, [end]: whole[end] * share };
      const error = squaredError(distribution, range);
      if (error < least) [best, least] = [range, error];
    }
  }
  return best;
}

/** An image is never clipped. From 0 to 1 or to 255, each of its levels gets a level. */
export function imageRange(distribution: Distribution): Range {
  const whole = wholeRange(distribution);
  const isNear = (top: number): boolean => whole.high > top / 4 && whole.high < top * 1.02;
  const high = [1, STEPS].find(isNear);
  return high && whole.low > -high / STEPS ? { low: 0, high } : whole;
}
