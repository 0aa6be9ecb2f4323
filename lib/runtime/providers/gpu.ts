// What the providers for GPUs have in common.
import * as v from 'valibot';
import { fields, integer } from '../../base/schemas';

export const NUMBERED_ENTRY = fields({ deviceId: v.nullish(integer(0), 0) });

export const GPU = {
  usualPrecision: 'fp16',
  computesInFp16: true,
  replacesForSpeed: false,
  ownConvolutionOn: [],
} as const;
