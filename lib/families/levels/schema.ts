// The fields of a head of levels. fit.ts checks them against the model.
import * as v from 'valibot';
import { boolean, choice, integer, list, number, strictFields, string } from '../../base/schemas';
import { MAX_CLASSES } from '../limits';

const MOST_LEVELS = 16;
const MOST_ANCHORS = 256;
const MOST_KEYPOINTS = 4096;

type Schema<T> = v.GenericSchema<unknown, T>;

function listUpTo<T>(most: number, item: Schema<T>): Schema<T[]> {
  const expected = `a list of 1 to ${most} entries`;
  return v.pipe(v.array(item, expected), v.minLength(1, expected), v.maxLength(most, expected));
}

/** The message for a wrong value is that of the form that was meant. */
const oneOrEach = <T>(item: Schema<T>): Schema<T | T[]> =>
  v.lazy((given) => (Array.isArray(given) ? listUpTo(MOST_LEVELS, item) : item));

const positive = number(1e-6, 1e6);
const pair = v.strictTuple([positive, positive], 'a pair of numbers');
const order = choice(['nchw', 'nhwc', 'nahwc']);

const PART = {
  output: v.optional(oneOrEach(string)),
  start: v.optional(integer(0)),
  anchorStep: v.optional(integer(0)),
  order: v.optional(order),
  activation: v.optional(choice(['sigmoid'])),
};

const REQUIRED = {
  strides: listUpTo(MOST_LEVELS, number(1, 4096)),
  order,
  // prettier-ignore
  boxFormat: choice([
    'anchors', 'log-anchors', 'priors', 'distances', 'cells', 'offsets', 'fractions', 'centres', 'corners',
  ]),
  boxes: strictFields(PART),
  scores: strictFields({
    ...PART,
    activation: v.optional(choice(['sigmoid', 'softmax'])),
    power: v.optional(positive),
  }),
};

const OPTIONAL = {
  output: PART.output,
  anchors: v.optional(listUpTo(MOST_LEVELS, listUpTo(MOST_ANCHORS, pair))),
  anchorsPerCell: v.optional(oneOrEach(integer(1, MOST_ANCHORS))),
  cellOffset: v.optional(oneOrEach(number(-1, 1))),
  bins: v.optional(integer(1, 1024)),
  variances: v.optional(pair),
  objectness: v.optional(strictFields({ ...PART, power: v.optional(positive) })),
  keypoints: v.optional(
    strictFields({
      ...PART,
      count: integer(1, MOST_KEYPOINTS),
      hasScores: v.optional(boolean),
      unit: v.optional(choice(['pixel', 'stride', 'anchor'])),
      scale: v.optional(positive),
      cellOffset: v.optional(number(-1, 1)),
      names: v.optional(list(string)),
    }),
  ),
  classes: v.optional(integer(1, MAX_CLASSES)),
  background: v.optional(choice(['first', 'last'])),
  inclusiveEdges: v.optional(boolean),
  maxCandidates: v.optional(integer(1)),
  blend: v.optional(choice(['none', 'suppressed', 'overlapping'])),
};

export const LEVELS_HEAD = strictFields({ layout: v.literal('levels'), ...REQUIRED, ...OPTIONAL });

/** What a variant may replace. */
export const LEVELS_CHANGES = strictFields({
  ...v.partial(v.object(REQUIRED)).entries,
  ...OPTIONAL,
});
