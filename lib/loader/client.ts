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
import type * as Hub from '../hub/fetch-model';
import { isHubName } from '../hub/location';
import { checkModelSize } from '../onnx/io/limits';
import type { GivenFiles } from '../onnx/io/external-weights';
import type { Source } from '../onnx/io/read-model';
import { warmUpRuntime } from '../runtime/warm-up';
import { Shelf } from './cache/shelf';
import type { Jobs, PreparedModel, Request } from './jobs';

type FetchOptions = Hub.FetchOptions;
type Result<Job extends keyof Jobs> = Awaited<ReturnType<Jobs[Job]>>;

const WORKER = join(__dirname, 'worker.js');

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
  if (isHubName(model)) {
    // eslint-disable-next-line @typescript-eslint/no-require-imports -- a local model starts sooner
    return (require('../hub/fetch-model') as typeof Hub).fetchModel(model, options);
  }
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

function withFiles(source: Source, files: GivenFiles): Source {
  if (files.length === 0) return source;
  return typeof source === 'string' ? { path: source, files } : { ...source, files };
}

function startWorker<T>(request: Request, signal?: AbortSignal): Promise<T> {
  const { source } = request;
  const workerOptions = {
    workerData: request,
    transferList:
      typeof source === 'string' || 'path' in source ? [] : [source.bytes.buffer as ArrayBuffer],
    // Converted weights leave short-lived buffers, which a small nursery frees sooner.
    resourceLimits: { maxYoungGenerationSizeMb: 3 },
  };
  return runOnce<T>(WORKER, workerOptions, undefined, signal);
}

/** Parses, rewrites and encodes a model in a worker thread, which the signal terminates. */
export async function inWorker<Job extends keyof Jobs>(
  job: Job,
  model: ModelSource,
  options: Parameters<Jobs[Job]>[1],
  { onDownload, signal }: FetchOptions = {},
): Promise<Result<Job>> {
  const source = await toSource(model, { onDownload, signal });
  return startWorker<Result<Job>>({ job, source, options }, signal);
}

/**
 * The same for a model that a session is about to load, which may come from the cache. The caller
 * may only read the result's bytes. A model given as bytes is never cached, as it may be a secret,
 * and neither is one whose weights come as `files`.
 */
export async function forSession<Job extends 'prepare' | 'compile'>(
  job: Job,
  model: ModelSource,
  options: Parameters<Jobs[Job]>[1],
  { onDownload, files = [] }: Pick<FetchOptions, 'onDownload'> & { files?: GivenFiles } = {},
): Promise<Result<Job>> {
  const source = withFiles(await toSource(model, { onDownload }), files);
  const warming = warmUpRuntime();
  const shelf = typeof source === 'string' && (await Shelf.for(source, [job, options], WORKER));
  let prepared = shelf && (await shelf.find());
  if (!prepared) {
    prepared = await startWorker<PreparedModel>({ job, source, options, isCached: !!shelf });
    if (shelf) void shelf.keep(prepared);
  }
  await warming;
  return prepared as Result<Job>;
}
