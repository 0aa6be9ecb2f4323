import { dirname, join } from 'node:path';
import { isUint8Array } from 'node:util/types';
import { isInArchive } from '../base/asar';
import { copyBytes } from '../base/copy-bytes';
import { readUserFile, toPath } from '../base/files';
import { ownMemory } from '../base/reply';
import { runOnce } from '../base/run-once';
import type { DownloadOptions, ModelSource } from '../base/types';
import { invalid } from '../base/validate';
import { fetchModel } from '../hub/fetch-model';
import { isHubName } from '../hub/location';
import type { Source } from '../onnx/io/read-model';
import type { Request, Tasks } from './jobs';

async function toSource(model: ModelSource, options: DownloadOptions): Promise<Source> {
  const { onDownload } = options;
  if (onDownload !== undefined && typeof onDownload !== 'function')
    throw invalid('onDownload', 'a function', onDownload);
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
export async function inWorker<Task extends keyof Tasks>(
  task: Task,
  model: ModelSource,
  options: Parameters<Tasks[Task]>[1],
  downloadOptions: DownloadOptions = {},
): Promise<Awaited<ReturnType<Tasks[Task]>>> {
  const source = await toSource(model, downloadOptions);
  return runOnce<Awaited<ReturnType<Tasks[Task]>>>(join(__dirname, 'worker.js'), {
    workerData: { task, source, options } satisfies Request,
    transferList: typeof source === 'string' ? [] : [source.bytes.buffer as ArrayBuffer],
    // Converted weights leave short-lived buffers, which a small nursery frees sooner.
    resourceLimits: { maxYoungGenerationSizeMb: 3 },
  });
}
