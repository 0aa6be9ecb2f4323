import { dirname, join } from 'node:path';
import { isUint8Array } from 'node:util/types';
import { isInArchive } from '../base/asar';
import { copyBytes } from '../base/copy-bytes';
import { readUserFile, toPath } from '../base/files';
import { invalid } from '../base/invalid';
import { ownMemory } from '../base/reply';
import { runOnce } from '../base/run-once';
import type { DownloadOptions, ModelSource } from '../base/types';
import { fetchModel } from '../hub/fetch-model';
import { isHubName } from '../hub/location';
import type { Source } from '../onnx/io/read-model';
import type { Jobs, Request } from './jobs';

async function toSource(model: ModelSource, options: DownloadOptions): Promise<Source> {
  // A copy, because a transfer would take the caller's own bytes away.
  if (isUint8Array(model)) return { bytes: await copyBytes(model) };
  if (isHubName(model)) return fetchModel(model, options);
  if (typeof model !== 'string' && !(model instanceof URL)) {
    throw invalid('the model', 'a path, a file URL, an hf: name or a Uint8Array', model);
  }
  const path = toPath('the model', model);
  if (!isInArchive(path)) return path;
  return { bytes: ownMemory(await readUserFile('model', path)), folder: dirname(path) };
}

/** Parses, rewrites and encodes a model in a worker thread. */
export async function inWorker<Job extends keyof Jobs>(
  job: Job,
  model: ModelSource,
  options: Parameters<Jobs[Job]>[1],
  downloadOptions: DownloadOptions = {},
): Promise<Awaited<ReturnType<Jobs[Job]>>> {
  const source = await toSource(model, downloadOptions);
  return runOnce<Awaited<ReturnType<Jobs[Job]>>>(join(__dirname, 'worker.js'), {
    workerData: { job, source, options } satisfies Request,
    transferList: typeof source === 'string' ? [] : [source.bytes.buffer as ArrayBuffer],
    // Converted weights leave short-lived buffers, which a small nursery frees sooner.
    resourceLimits: { maxYoungGenerationSizeMb: 3 },
  });
}
