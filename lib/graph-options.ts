import type { Device, GraphOptions } from './types';
import { checkChoice, invalid } from './validate';

export interface DeviceGraphOptions extends GraphOptions {
  device?: Device;
}

/** Returns only the graph's options, as plain data for the worker. */
export function checkGraphOptions(options: DeviceGraphOptions): DeviceGraphOptions {
  const { precision, kernels = 'auto', legacyResize = 'onnx', device = 'cpu' } = options;
  if (precision !== undefined) checkChoice('precision', precision, ['fp16', 'fp32']);
  checkChoice('kernels', kernels, ['auto', 'all', 'none']);
  checkChoice('legacyResize', legacyResize, ['onnx', 'pytorch', 'pytorch-align-corners']);
  gpuOf(device);
  return { precision, kernels, legacyResize, device };
}

/** The number of a device's GPU, if it has one. */
export function gpuOf(device: unknown = 'cpu'): number | undefined {
  if (device === 'cpu') return undefined;
  const match = typeof device === 'string' && /^cuda(?::(\d{1,9}))?$/.exec(device);
  if (!match) throw invalid('device', "'cpu', 'cuda' or 'cuda:N'", device);
  return Number(match[1] ?? 0);
}
