// The options of everything that loads a model.
import * as v from 'valibot';
import { callback, checkOptions, choice, fields } from '../base/schemas';
import type { DownloadOptions } from '../base/types';
import type { PassOptions, Target } from '../graph/passes/pass';
import { chooseDevice, DEVICE, traitsOf } from '../runtime/providers/device';

export const GRAPH_FIELDS = {
  precision: v.optional(choice(['fp16', 'fp32'])),
  kernels: v.optional(choice(['auto', 'all', 'none']), 'auto'),
  legacyResize: v.optional(choice(['onnx', 'pytorch', 'pytorch-align-corners']), 'onnx'),
  device: v.optional(DEVICE, 'cpu'),
  onDownload: v.optional(callback<Required<DownloadOptions>['onDownload']>()),
};

const GRAPH_OPTIONS = fields(GRAPH_FIELDS);

export const GRAPH_KEYS = Object.keys(GRAPH_FIELDS);

/** Plain data for the worker. `instructionSet` is given where the graph may get private operators. */
export function toPassOptions(
  options: unknown,
  target: Target,
  instructionSet?: string,
): PassOptions {
  const { precision, kernels, legacyResize, device } = checkOptions(GRAPH_OPTIONS, options);
  return {
    precision,
    kernels,
    legacyResize,
    target,
    provider: traitsOf(chooseDevice(device).provider, instructionSet),
  };
}
