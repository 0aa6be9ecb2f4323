import * as v from 'valibot';
import { boolean, countLimit, number } from '../base/schemas';

/** The selection options that a family can have defaults for. */
export const SELECTION_FIELDS = {
  scoreThreshold: v.optional(number(0, 1)),
  iouThreshold: v.optional(number(0, 1)),
  maxDetections: v.optional(countLimit),
  classAgnostic: v.optional(boolean),
  multiLabel: v.optional(boolean),
};
