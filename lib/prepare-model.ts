import { checkDevice, checkGraphOptions } from './graph-options';
import type { Change, Device, GraphOptions, ModelSource } from './types';
import { checkObject } from './validate';
import { inWorker } from './worker/client';

/** Rewrites a model for halfbox, off the event loop. Its inputs and outputs stay as they are. */
export async function prepareModel(
  model: ModelSource,
  options: GraphOptions & { device?: Device } = {},
): Promise<{ model: Uint8Array; changes: Change[] }> {
  checkObject('options', options);
  checkDevice(options.device);
  const { bytes, changes } = await inWorker('prepare', model, checkGraphOptions(options));
  return { model: bytes, changes };
}
