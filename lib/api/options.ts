// The options of Detector and of its calls.
import * as v from 'valibot';
import { definedOnly } from '../base/defined';
import {
  abortSignal,
  boolean,
  checkOptions,
  choice,
  countLimit,
  inputSizeSchema,
  integer,
  number,
  optionFields,
  string,
} from '../base/schemas';
import type { DetectorOptions, SelectionOptions } from '../base/types';
import type { CompileOptions } from '../compile/compile';
import { MAX_BATCH_SIZE } from '../compile/plan';
import type * as Descriptions from '../families/description-schema';
import type { Tiling } from '../geometry/tiles';
import { MAX_PIXELS } from '../image/pixels';
import { chooseDevice, traitsOf } from '../runtime/providers/device';
import { SELECTION_FIELDS } from '../tasks/selection-fields';
import { GRAPH_FIELDS } from './graph-options';

/** Most programs name a family, or none, and so do not load this. */
const familyDescription = (): typeof Descriptions.FAMILY_DESCRIPTION =>
  // eslint-disable-next-line @typescript-eslint/no-require-imports
  (require('../families/description-schema') as typeof Descriptions).FAMILY_DESCRIPTION;

const TILING = optionFields({
  size: v.optional(integer(16)),
  overlap: v.optional(number(0, 0.9), 0.2),
});

const CALL_FIELDS = {
  ...SELECTION_FIELDS,
  // Each is checked against the model's labels.
  classes: v.optional(
    v.array(
      v.custom<number | string>(() => true),
      'an array of ids or labels',
    ),
  ),
  tile: v.optional(
    v.pipe(
      v.unknown(),
      v.transform((tile): unknown => (tile === true ? {} : tile)),
      v.lazy((tile) => (tile === false ? v.literal(false) : TILING)),
    ),
  ),
};

export const MAX_PIXELS_FIELD = v.nullish(countLimit, MAX_PIXELS);

const DETECTOR_FIELDS = {
  ...GRAPH_FIELDS,
  ...CALL_FIELDS,
  precision: v.nullish(choice(['auto', 'fp16', 'fp32']), 'auto'),
  threads: v.optional(integer(1, 1024)),
  family: v.optional(
    v.lazy((family) => (typeof family === 'object' ? familyDescription() : string)),
  ),
  labels: v.optional(v.array(string, 'an array of strings')),
  inputSize: v.optional(inputSizeSchema),
  rect: v.optional(boolean),
  batchSize: v.optional(integer(1, MAX_BATCH_SIZE)),
  concurrency: v.nullish(integer(1, 256), 1),
  maxQueue: v.nullish(countLimit, 256),
  maxPixels: MAX_PIXELS_FIELD,
  fullDecode: v.nullish(boolean, false),
};

export const DETECTOR_KEYS = Object.keys(DETECTOR_FIELDS);
const DETECTOR_OPTIONS = optionFields(DETECTOR_FIELDS);

/** For a caller whose own options include a detector's. */
export const detectorOptionsIn = (options: object): DetectorOptions =>
  Object.fromEntries(Object.entries(options).filter(([key]) => DETECTOR_KEYS.includes(key)));

const DETECT_OPTIONS = optionFields({ ...CALL_FIELDS, signal: v.optional(abortSignal) });

/** A copy of the options, with their defaults. */
export type Settings = v.InferOutput<typeof DETECTOR_OPTIONS>;

export const checkDetectorOptions = (options: unknown): Settings =>
  checkOptions(DETECTOR_OPTIONS, options);

/** Only the selection options that are given. */
export function selectionOf(options: SelectionOptions): SelectionOptions {
  const { scoreThreshold, iouThreshold, maxDetections, classAgnostic, multiLabel, classes } =
    options;
  return definedOnly({
    scoreThreshold,
    iouThreshold,
    maxDetections,
    classAgnostic,
    multiLabel,
    classes,
  });
}

/** Without an instruction set, the graph keeps the runtime's convolutions. */
export function toCompileOptions(settings: Settings, instructionSet?: string): CompileOptions {
  const { precision, kernels, legacyResize, family, labels, inputSize, rect, batchSize } = settings;
  const { provider } = chooseDevice(settings.device);
  return {
    precision: precision === 'auto' ? provider.usualPrecision : precision,
    provider: traitsOf(provider, instructionSet),
    ...{ kernels, legacyResize, family, labels, inputSize, rect, batchSize },
  };
}

export interface Call {
  chosen: SelectionOptions;
  tiling: Tiling | undefined;
  signal: AbortSignal | undefined;
}

export function checkCall(options: unknown, settings: Settings): Call {
  const { tile = settings.tile, signal, ...chosen } = checkOptions(DETECT_OPTIONS, options);
  return { chosen, tiling: tile || undefined, signal };
}
