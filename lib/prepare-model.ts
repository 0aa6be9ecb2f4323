import { checkDevice, checkGraphOptions } from './graph-options';
import { MAX_INLINED_BYTES, pastLimit } from './graph/io/limits';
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
  const { bytes, changes, folder } = await inWorker('prepare', model, checkGraphOptions(options));
  if (folder)
    throw pastLimit('has too many bytes of weights to become one file', MAX_INLINED_BYTES);
  return { model: bytes, changes };
}
