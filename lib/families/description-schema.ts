// A user's description of a family. A misspelt field would give wrong boxes, so it is an error.
import * as v from 'valibot';
import {
  boolean,
  choice,
  inputSizeSchema,
  number,
  strictFields,
  string,
  triple,
} from '../base/schemas';
import type { FamilyDescription } from '../base/types';
import { SELECTION_FIELDS } from '../tasks/selection-fields';

const STRIDES = 'a list of numbers';

const INPUT = strictFields({
  fit: v.optional(choice(['centre', 'top-left', 'stretch'])),
  order: v.optional(choice(['rgb', 'bgr'])),
  mean: v.optional(triple),
  std: v.optional(
    v.pipe(
      triple,
      v.check((values) => !values.includes(0), 'three numbers other than 0'),
    ),
  ),
  padding: v.optional(number(0, 255)),
  antialias: v.optional(boolean),
  size: v.optional(inputSizeSchema),
});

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

export const FAMILY_DESCRIPTION: v.GenericSchema<unknown, FamilyDescription> = strictFields({
  name: v.optional(string),
  input: v.optional(INPUT),
  head: HEAD,
  defaults: v.optional(strictFields(SELECTION_FIELDS)),
});
