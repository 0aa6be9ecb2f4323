import { dirname, join } from 'node:path';
import { isUint8Array } from 'node:util/types';
import { throwIfAborted } from '../base/abort';
import { isInArchive } from '../base/asar';
import { copyBytes } from '../base/copy-bytes';
import { readUserFile, toPath } from '../base/files';
import { invalid } from '../base/invalid';
import { ownMemory } from '../base/reply';
import { runOnce } from '../base/run-once';
import type { ModelSource } from '../base/types';
import { fetchModel, type FetchOptions } from '../hub/fetch-model';
import { isHubName } from '../hub/location';
import { checkModelSize } from '../onnx/io/limits';
import type { Source } from '../onnx/io/read-model';
import type { Jobs, Request } from './jobs';

/**
 * Gives an absolute path, or a private copy of bytes, which `inWorker` takes any number of times.
 * What the caller then does to its own bytes, its URL or the working directory has no effect.
 */
export async function resolveModel(
  model: ModelSource,
  options: FetchOptions = {},
): Promise<string | Uint8Array> {
  throwIfAborted(options.signal);
  if (isUint8Array(model)) {
    checkModelSize(model.length);
    return copyBytes(model, options.signal);
  }
  if (isHubName(model)) return fetchModel(model, options);
  if (typeof model !== 'string' && !(model instanceof URL)) {
    throw invalid('the model', 'a path, a file URL, an hf: name or a Uint8Array', model);
  }
  return toPath('the model', model);
}

/** Bytes are always a copy, because the transfer to the worker takes them away. */
async function toSource(model: ModelSource, options: FetchOptions): Promise<Source> {
  const resolved = await resolveModel(model, options);
  if (typeof resolved !== 'string') return { bytes: resolved };
  if (!isInArchive(resolved)) return resolved;
  return { bytes: ownMemory(await readUserFile('model', resolved)), folder: dirname(resolved) };
}

/** Parses, rewrites and encodes a model in a worker thread, which the signal terminates. */
export async function inWorker<Job extends keyof Jobs>(
  job: Job,
  model: ModelSource,
  options: Parameters<Jobs[Job]>[1],
  { onDownload, signal }: FetchOptions = {},
): Promise<Awaited<ReturnType<Jobs[Job]>>> {
  const source = await toSource(model, { onDownload, signal });
  const workerOptions = {
    workerData: { job, source, options } satisfies Request,
    transferList: typeof source === 'string' ? [] : [source.bytes.buffer as ArrayBuffer],
    // Converted weights leave short-lived buffers, which a small nursery frees sooner.
    resourceLimits: { maxYoungGenerationSizeMb: 3 },
  };
  const script = join(__dirname, 'worker.js');
  return runOnce<Awaited<ReturnType<Jobs[Job]>>>(script, workerOptions, undefined, signal);
}
