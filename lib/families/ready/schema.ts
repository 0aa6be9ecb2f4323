// The `head` of a description whose layout is 'detections'.
import * as v from 'valibot';
import type { DetectionsFormat } from '../../base/detections-head';
import { boolean, choice, integer, strictFields, string } from '../../base/schemas';

const output = v.optional(string);
const PART = strictFields({ output, start: v.optional(integer(0)) });

export const DETECTIONS_HEAD: v.GenericSchema<unknown, DetectionsFormat> = strictFields({
  layout: choice(['detections']),
  boxes: PART,
  scores: PART,
  classIds: PART,
  imageIndex: v.optional(PART),
  count: v.optional(strictFields({ output })),
  corners: v.optional(choice(['xyxy', 'yxyx'])),
  normalised: v.optional(boolean),
  firstClassId: v.optional(integer(0, 2 ** 20)),
});
