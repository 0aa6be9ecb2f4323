import { join } from 'node:path';
import { isUint8Array } from 'node:util/types';
import { Worker } from 'node:worker_threads';
import { codeOf, type ErrorCode, HalfboxError } from '../errors';
import { toPath } from '../files';
import type { Source } from '../graph/io/read-model';
import type { ModelSource } from '../types';
import { invalid } from '../validate';
import type { Reply, Request, Tasks } from './tasks';

function toSource(model: ModelSource): Source {
  // A copy, because a transfer would take the caller's own bytes away.
  if (isUint8Array(model)) return new Uint8Array(model);
  if (typeof model === 'string' || model instanceof URL) return toPath('the model', model);
  throw invalid('the model', 'a path, a file URL or a Uint8Array', model);
}

/** Parses, rewrites and encodes a model in a worker thread. */
export function inWorker<Task extends keyof Tasks>(
  task: Task,
  model: ModelSource,
  options: Parameters<Tasks[Task]>[1],
): ReturnType<Tasks[Task]> {
  return new Promise((resolve, reject) => {
    const source = toSource(model);
    const worker = new Worker(join(__dirname, 'main.js'), {
      workerData: { task, source, options } satisfies Request,
      transferList: typeof source === 'string' ? [] : [source.buffer as ArrayBuffer],
      // The application's flags are not ours, and --input-type would stop the worker from starting.
      execArgv: [],
      // Converted weights leave short-lived buffers, which a small nursery frees sooner.
      resourceLimits: { maxYoungGenerationSizeMb: 3 },
    });
    worker.once('message', (reply: Reply) => {
      if ('result' in reply) resolve(reply.result);
      else reject(new HalfboxError(reply.code as ErrorCode, reply.message));
    });
    worker.once('error', (cause) => {
      const code = codeOf(cause) === 'ERR_WORKER_OUT_OF_MEMORY' ? 'OUT_OF_MEMORY' : 'RUNTIME_ERROR';
      reject(new HalfboxError(code, `Cannot prepare the model: ${cause.message}`, { cause }));
    });
  }) as ReturnType<Tasks[Task]>;
}
