import { check, object } from '../base/schemas';
import type { Change, Device, DownloadOptions, GraphOptions, ModelSource } from '../base/types';
import { warnerOfUnknown } from '../base/unknown-options';
import { inWorker } from '../loader/client';
import type { PreparedModel } from '../loader/jobs';
import { MAX_INLINED_BYTES, pastLimit } from '../onnx/io/limits';
import { settleDevice } from '../runtime/survey';
import { GRAPH_KEYS, toPassOptions } from './graph-options';

const warnOfUnknown = warnerOfUnknown(GRAPH_KEYS);

/** @internal As prepareModel, with all that the worker found. */
export async function prepareOneFile(
  model: ModelSource,
  options: GraphOptions & DownloadOptions & { device?: Device },
): Promise<PreparedModel> {
  // Waiting only for 'auto' lets a model's bytes be copied before the call returns.
  const settled = options.device === 'auto' && { device: await settleDevice(options.device) };
  const passOptions = toPassOptions(settled ? { ...options, ...settled } : options, 'file');
  const prepared = await inWorker('prepare', model, passOptions, {
    onDownload: options.onDownload,
  });
  if (!prepared.folder) return prepared;
  throw pastLimit('has too many bytes of weights to become one file', MAX_INLINED_BYTES);
}

/** Rewrites a model for halfbox, off the event loop. Its inputs and outputs stay as they are. */
export async function prepareModel(
  model: ModelSource,
  options: GraphOptions & DownloadOptions & { device?: Device } = {},
): Promise<{ model: Uint8Array; changes: Change[] }> {
  warnOfUnknown(check('options', object, options));
  const { bytes, changes } = await prepareOneFile(model, options);
  return { model: bytes, changes };
}
