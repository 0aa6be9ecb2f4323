// The options that say how detections look.
import * as v from 'valibot';
import { invalid } from '../base/invalid';
import { boolean, fields, integer, list, number, object, string } from '../base/schemas';
import type { Rgb } from '../image/canvas';
import { parseColour } from '../image/colours';
import type { Mark, Style } from '../image/marks';

const COLORS = 'a colour, a list of one or more, or an object with one for each label';

function toRgb(name: string, given: unknown): Rgb {
  const colour = typeof given === 'string' ? parseColour(given) : undefined;
  if (colour) return colour;
  throw invalid(name, "an opaque CSS colour, such as 'red' or '#ff8800'", given);
}

function toColours(given: unknown): Style['colors'] {
  if (typeof given === 'string') return [toRgb('colors', given)];
  if (Array.isArray(given) && given.length > 0)
    return Array.from(given, (each, i) => toRgb(`colors.${i}`, each));
  if (!v.is(object, given) || Symbol.iterator in given) throw invalid('colors', COLORS, given);
  return new Map(
    Object.entries(given).map(([label, each]) => [label, toRgb(`colors.${label}`, each)]),
  );
}

export const POINTS = list(fields({ x: number(-1e9, 1e9), y: number(-1e9, 1e9) }));

export const STYLE_FIELDS = {
  colors: v.optional(v.pipe(v.unknown(), v.transform(toColours))),
  lineWidth: v.optional(number(0, 1000)),
  captions: v.optional(boolean),
  blur: v.optional(boolean),
  skeleton: v.optional(list(v.strictTuple([integer(0), integer(0)], 'two indices of keypoints'))),
  keypointThreshold: v.optional(number(0, 1)),
  guides: v.optional(list(fields({ points: POINTS, caption: v.optional(string) }))),
};

export function checkSkeletonFits({ skeleton = [] }: Style, marks: readonly Mark[]): void {
  const count = marks.reduce(
    (least, { keypoints }) => Math.min(least, keypoints?.length || least),
    Infinity,
  );
  const stray = skeleton.findIndex((bone) => Math.max(...bone) >= count);
  if (stray >= 0)
    throw invalid(`skeleton.${stray}`, `two indices of keypoints, below ${count}`, skeleton[stray]);
}
