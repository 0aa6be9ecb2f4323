import { HalfboxError } from './errors';
import type { GraphOptions } from './types';
import { checkChoice, invalid } from './validate';

/** Returns only the graph's options, as plain data for the worker. */
export function checkGraphOptions(options: GraphOptions): GraphOptions {
  const { precision, kernels = 'auto', legacyResize = 'onnx' } = options;
  if (precision !== undefined) checkChoice('precision', precision, ['fp16', 'fp32']);
  checkChoice('kernels', kernels, ['auto', 'all', 'none']);
  checkChoice('legacyResize', legacyResize, ['onnx', 'pytorch', 'pytorch-align-corners']);
  return { precision, kernels, legacyResize };
}

export function checkDevice(device: unknown = 'cpu'): void {
  if (device === 'cpu') return;
  if (typeof device !== 'string' || !/^cuda(:\d+)?$/.test(device)) {
    throw invalid('device', "'cpu', 'cuda' or 'cuda:N'", device);
  }
  throw new HalfboxError(
    'CUDA_UNAVAILABLE',
    `Cannot run on '${device}': this version of halfbox has no CUDA library. Use the CPU.`,
  );
}
