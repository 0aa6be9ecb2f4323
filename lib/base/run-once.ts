import { Worker, type WorkerOptions } from 'node:worker_threads';
import { codeOf, HalfboxError } from './errors';
import { type Reply, toError } from './reply';
import type { DownloadProgress } from './types';

/** Starts a worker that gives one reply, and perhaps reports of progress before it. */
export function runOnce<Result>(
  script: string,
  options: WorkerOptions,
  onProgress?: (progress: DownloadProgress) => void,
): Promise<Result> {
  return new Promise((resolve, reject) => {
    // The application's flags are not ours, and --input-type would stop the worker from starting.
    const worker = new Worker(script, { ...options, execArgv: [] });
    worker.on('message', (message: Reply<Result> | { progress: DownloadProgress }) => {
      if ('progress' in message) return onProgress?.(message.progress);
      // A connection that is kept alive must not keep the process alive.
      worker.unref();
      if ('result' in message) resolve(message.result);
      else reject(toError(message));
    });
    worker.once('error', (cause) => {
      const code = codeOf(cause) === 'ERR_WORKER_OUT_OF_MEMORY' ? 'OUT_OF_MEMORY' : 'RUNTIME_ERROR';
      reject(new HalfboxError(code, `Cannot prepare the model: ${cause.message}`, { cause }));
    });
  });
}
