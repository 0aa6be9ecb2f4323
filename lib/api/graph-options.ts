import { checkChoice } from '../base/validate';
import type { DeviceGraphOptions } from '../graph/passes/options';
import { gpuOf } from '../runtime/device';

/** Returns only the graph's options, as plain data for the worker. */
export function checkGraphOptions(options: DeviceGraphOptions): DeviceGraphOptions {
  const { precision, kernels = 'auto', legacyResize = 'onnx', device = 'cpu' } = options;
  if (precision !== undefined) checkChoice('precision', precision, ['fp16', 'fp32']);
  checkChoice('kernels', kernels, ['auto', 'all', 'none']);
  checkChoice('legacyResize', legacyResize, ['onnx', 'pytorch', 'pytorch-align-corners']);
  gpuOf(device);
  return { precision, kernels, legacyResize, device };
}
