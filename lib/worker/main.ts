// A worker that performs one task and exits, which returns the parsed model's memory at once.
import { parentPort, workerData } from 'node:worker_threads';
import { HalfboxError, messageOf } from '../errors';
import { type Reply, type Request, tasks } from './tasks';

function reply(message: Reply, transfer: ArrayBuffer[] = []): void {
  parentPort?.postMessage(message, transfer);
}

async function perform({ task, source, options }: Request): Promise<void> {
  try {
    const result = await tasks[task](source, options as never);
    // A small Buffer shares Node's pool, which cannot be transferred.
    if (result.bytes.byteLength !== result.bytes.buffer.byteLength) {
      result.bytes = new Uint8Array(result.bytes);
    }
    reply({ result }, [result.bytes.buffer as ArrayBuffer]);
  } catch (error) {
    reply(
      error instanceof HalfboxError
        ? { code: error.code, message: error.message }
        : { code: 'INVALID_MODEL', message: `Cannot prepare the model: ${messageOf(error)}` },
    );
  }
}

void perform(workerData as Request);
