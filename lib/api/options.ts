import type { DetectOptions, DetectorOptions, SelectionOptions } from '../base/types';
import {
  checkBoolean,
  checkChoice,
  checkInteger,
  checkLimit,
  checkObject,
  checkSize,
  checkString,
  invalid,
  optional,
} from '../base/validate';
import type { CompileOptions } from '../compile/compile';
import { MAX_BATCH_SIZE } from '../compile/plan';
import { checkTiling, type Tiling } from '../geometry/tiles';
import { MAX_PIXELS } from '../image/pixels';
import { gpuOf } from '../runtime/device';
import { checkSelection } from '../serve/selection';
import { checkFamilyDescription } from './family-description';
import { checkGraphOptions } from './graph-options';

function checkLabels(name: string, labels: unknown): string[] {
  if (!Array.isArray(labels)) throw invalid(name, 'an array of strings', labels);
  return Array.from(labels, (label) => checkString('a label', label));
}

export function toCompileOptions(options: DetectorOptions): CompileOptions {
  checkObject('options', options);
  // x86 has no fp16 convolution, so fp16 only adds Casts there.
  const faster = gpuOf(options.device) === undefined ? 'fp32' : 'fp16';
  const chosen = checkChoice('precision', options.precision ?? 'auto', ['auto', 'fp16', 'fp32']);
  return {
    ...checkGraphOptions({ ...options, precision: chosen === 'auto' ? faster : chosen }),
    family:
      typeof options.family === 'object'
        ? checkFamilyDescription(options.family)
        : optional(checkString, 'family', options.family),
    labels: optional(checkLabels, 'labels', options.labels),
    inputSize: optional(checkSize, 'inputSize', options.inputSize),
    rect: optional(checkBoolean, 'rect', options.rect),
    batchSize: optional(checkInteger, 'batchSize', options.batchSize, 1, MAX_BATCH_SIZE),
  };
}

/** How a detector takes calls and images, whatever its model. */
export type Serving = Required<
  Pick<DetectorOptions, 'concurrency' | 'maxQueue' | 'maxPixels' | 'fullDecode'>
> & { tiling: Tiling | undefined };

export function checkServing(options: DetectorOptions): Serving {
  checkObject('options', options);
  return {
    concurrency: checkInteger('concurrency', options.concurrency ?? 1, 1, 256),
    maxQueue: checkLimit('maxQueue', options.maxQueue ?? 256),
    maxPixels: checkLimit('maxPixels', options.maxPixels ?? MAX_PIXELS),
    fullDecode: checkBoolean('fullDecode', options.fullDecode ?? false),
    tiling: checkTiling(options.tile),
  };
}

export interface Call {
  chosen: SelectionOptions;
  tiling: Tiling | undefined;
  signal: AbortSignal | undefined;
}

export function checkCall(options: DetectOptions, serving: Serving): Call {
  checkObject('options', options);
  if (options.signal !== undefined && typeof options.signal?.addEventListener !== 'function') {
    throw invalid('signal', 'an AbortSignal', options.signal);
  }
  return {
    chosen: checkSelection(options),
    tiling: options.tile === undefined ? serving.tiling : checkTiling(options.tile),
    signal: options.signal,
  };
}
