// The `input` of a description.
import * as v from 'valibot';
import { boolean, choice, inputSizeSchema, number, strictFields, triple } from '../base/schemas';
import { isUsableNormalisation } from '../geometry/preprocessing';
import { YOLO_INPUT } from './yolo';

const INPUT_FIELDS = strictFields({
  fit: v.optional(choice(['centre', 'top-left', 'stretch', 'own'])),
  order: v.optional(choice(['rgb', 'bgr'])),
  mean: v.optional(triple),
  std: v.optional(
    v.pipe(
      triple,
      v.check((values) => !values.includes(0), 'three numbers other than 0'),
    ),
  ),
  padding: v.optional(
    v.custom<number | 'mean'>(
      (value) => value === 'mean' || v.is(number(0, 255), value),
      "a number from 0 to 255, or 'mean'",
    ),
  ),
  antialias: v.optional(boolean),
  interpolation: v.optional(choice(['linear', 'cubic', 'nearest', 'area', 'area-or-linear'])),
  sidesFrom: v.optional(choice(['scale', 'aspect-ratio'])),
  rounding: v.optional(choice(['half-even', 'half-up', 'down', 'up', 'down-plus-row'])),
  scaleBack: v.optional(choice(['unrounded', 'rounded-padding', 'each-axis', 'by-height'])),
  size: v.optional(inputSizeSchema),
});

export const INPUT = v.pipe(
  INPUT_FIELDS,
  v.check(
    ({ mean = YOLO_INPUT.mean, std = YOLO_INPUT.std }) => isUsableNormalisation(mean, std),
    'one whose mean and std keep pixel values finite and apart in fp32',
  ),
);
