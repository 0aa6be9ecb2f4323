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
import type { FamilyDescription, FamilyVariant } from '../base/types';
import { isUsableNormalisation } from '../geometry/preprocessing';
import { SELECTION_FIELDS } from '../tasks/selection-fields';
import { YOLO_INPUT } from './yolo';

const STRIDES = 'a list of numbers';

const INPUT_FIELDS = strictFields({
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
  interpolation: v.optional(choice(['linear', 'cubic'])),
  size: v.optional(inputSizeSchema),
});

const INPUT = v.pipe(
  INPUT_FIELDS,
  v.check(
    ({ mean = YOLO_INPUT.mean, std = YOLO_INPUT.std }) => isUsableNormalisation(mean, std),
    'one whose mean and std keep pixel values finite and apart in fp32',
  ),
);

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
