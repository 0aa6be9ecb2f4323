// A user's description of a family. A misspelt field would give wrong boxes, so it is an error.
import * as v from 'valibot';
import { boolean, choice, list, number, oneOf, strictFields, string } from '../base/schemas';
import type { FamilyDescription, FamilyVariant } from '../base/types';
import { SELECTION_FIELDS } from '../tasks/selection-fields';
import { DETECTIONS_HEAD } from './ready/schema';
import { INPUT } from './input-schema';
import { LEVELS_CHANGES, LEVELS_HEAD } from './levels/schema';

const STRIDES = 'a list of numbers';

const LAYOUTS = oneOf(['rows', 'columns', 'boxes', 'levels', 'detections']);

const DECODED_HEAD = v.pipe(
  strictFields({
    layout: v.picklist(['rows', 'columns', 'boxes'], LAYOUTS),
    boxFormat: v.optional(choice(['centres', 'corners', 'cells'])),
    strides: v.optional(
      v.pipe(
        v.array(number(1, 4096), STRIDES),
        v.check((all) => all.length > 0, STRIDES),
      ),
    ),
    normalised: v.optional(boolean),
    objectness: v.optional(boolean),
    output: v.optional(string),
    scores: v.optional(string),
    activation: v.optional(choice(['sigmoid', 'softmax'])),
    background: v.optional(choice(['first', 'last'])),
  }),
  v.forward(
    v.check(({ boxFormat, strides }) => boxFormat !== 'cells' || !!strides, STRIDES),
    ['strides'],
  ),
  v.check(
    ({ layout, scores, activation, background, objectness }) =>
      layout !== 'boxes' || !(scores ?? activation ?? background ?? objectness),
    "without fields about class scores, for layout 'boxes'",
  ),
);

const HEAD = v.lazy((given) => {
  const layout = (given as { layout?: unknown } | null)?.layout;
  if (layout === 'levels') return LEVELS_HEAD;
  return layout === 'detections' ? DETECTIONS_HEAD : DECODED_HEAD;
});

const COMMON_FIELDS = {
  $schema: v.optional(string),
  labels: v.optional(list(string)),
  name: v.optional(string),
  input: v.optional(INPUT),
  defaults: v.optional(strictFields(SELECTION_FIELDS)),
};

// Either lists both of its own fields, so that the message for a misspelt one does.
const WHOLE = strictFields({ ...COMMON_FIELDS, head: HEAD, extends: v.optional(v.never()) });
const VARIANT = strictFields({
  ...COMMON_FIELDS,
  head: v.optional(LEVELS_CHANGES),
  extends: string,
});

export const FAMILY_DESCRIPTION: v.GenericSchema<unknown, FamilyDescription | FamilyVariant> =
  v.lazy((given) =>
    (given as Partial<FamilyVariant> | null)?.extends === undefined ? WHOLE : VARIANT,
  );
