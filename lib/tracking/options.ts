import * as v from 'valibot';
import { checkOptions, choice, fields, number, optionFields } from '../base/schemas';
import type { CounterOptions, TrackerOptions } from './types';
import { MAX_COORDINATE } from './frame-checks';

/** The tracker's and the zone's, which must agree for a hidden object to enter only once. */
export const MAX_AGE_SECONDS = 2;

const FPS = v.nullish(number(1e-6, 1e6), 30);
const AGE = number(0, 1e6);
const COORDINATE = number(-MAX_COORDINATE, MAX_COORDINATE);

export const POINT = fields({ x: COORDINATE, y: COORDINATE });

const TRACKER_OPTIONS = optionFields({
  fps: FPS,
  maxAgeSeconds: v.nullish(AGE, MAX_AGE_SECONDS),
  startScore: v.nullish(number(0, 1), 0.25),
});

const COUNTER_OPTIONS = optionFields({
  anchor: v.nullish(choice(['center', 'bottom']), 'center'),
  fps: FPS,
  maxAgeSeconds: v.nullish(AGE),
});

export const toTrackerSettings = (options: TrackerOptions): Required<TrackerOptions> =>
  checkOptions(TRACKER_OPTIONS, options);

export function toCounterSettings(
  options: CounterOptions,
  usualAge: number,
): Required<CounterOptions> {
  const checked = checkOptions(COUNTER_OPTIONS, options);
  return { ...checked, maxAgeSeconds: checked.maxAgeSeconds ?? usualAge };
}
