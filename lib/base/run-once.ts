import { Worker, type WorkerOptions } from 'node:worker_threads';
import { onAbort, throwIfAborted, unlessAborted } from './abort';
import { codeOf, HalfboxError } from './errors';
import { type Reply, toError } from './reply';
import type { DownloadProgress } from './types';

/**
 * Starts a worker that gives one reply, and perhaps reports of progress before it. `onProgress` must
 * not throw. The signal terminates the worker.
 */
export async function runOnce<Result>(
  script: string,
  options: WorkerOptions,
  onProgress?: (progress: DownloadProgress) => void,
  signal?: AbortSignal,
): Promise<Result> {
  throwIfAborted(signal);
  // The application's flags are not ours, and --input-type would stop the worker from starting.
  const worker = new Worker(script, { ...options, execArgv: [] });
  const reply = new Promise<Result>((resolve, reject) => {
    worker.on('message', (message: Reply<Result> | { progress: DownloadProgress }) => {
      if ('progress' in message) return onProgress?.(message.progress);
      // Whatever the worker still has open must not keep the process alive.
      worker.unref();
      if ('result' in message) resolve(message.result);
      else reject(toError(message));
    });
    worker.once('error', (cause) => {
      const code = codeOf(cause) === 'ERR_WORKER_OUT_OF_MEMORY' ? 'OUT_OF_MEMORY' : 'RUNTIME_ERROR';
      reject(new HalfboxError(code, `Cannot prepare the model: ${cause.message}`, { cause }));
    });
    worker.once('exit', () => {
      reject(new HalfboxError('RUNTIME_ERROR', 'Cannot prepare the model: its thread stopped.'));
    });
  });
  const stopListening = onAbort(signal, () => void worker.terminate());
  return unlessAborted(reply, signal).finally(stopListening);
}
