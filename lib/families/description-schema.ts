// A user's description of a family. A misspelt field would give wrong boxes, so it is an error.
import * as v from 'valibot';
import { boolean, choice, number, strictFields, string } from '../base/schemas';
import type { FamilyDescription, FamilyVariant } from '../base/types';
import { SELECTION_FIELDS } from '../tasks/selection-fields';
import { INPUT } from './input-schema';

const STRIDES = 'a list of numbers';

const HEAD = v.pipe(
  strictFields({
    layout: choice(['rows', 'columns', 'boxes']),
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

const COMMON_FIELDS = {
  name: v.optional(string),
  input: v.optional(INPUT),
  defaults: v.optional(strictFields(SELECTION_FIELDS)),
};

// Either lists both of its own fields, so that the message for a misspelt one does.
const WHOLE = strictFields({ ...COMMON_FIELDS, head: HEAD, extends: v.optional(v.never()) });
const VARIANT = strictFields({
  ...COMMON_FIELDS,
  head: v.optional(v.never('left out, as the family that it extends has one')),
  extends: string,
});

export const FAMILY_DESCRIPTION: v.GenericSchema<unknown, FamilyDescription | FamilyVariant> =
  v.lazy((given) =>
    (given as Partial<FamilyVariant> | null)?.extends === undefined ? WHOLE : VARIANT,
  );
