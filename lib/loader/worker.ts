// A worker that performs one job and exits, which returns the parsed model's memory at once.
import { parentPort, workerData } from 'node:worker_threads';
import { ownMemory, toFailure } from '../base/reply';
import { jobs, type Request } from './jobs';

async function perform({ job, source, options }: Request): Promise<void> {
  try {
    const result = await jobs[job](source, options as never);
    const bytes = ownMemory(result.bytes);
    parentPort?.postMessage({ result: { ...result, bytes } }, [bytes.buffer]);
  } catch (error) {
    parentPort?.postMessage(
      toFailure(error, { code: 'INVALID_MODEL', message: 'Cannot prepare the model' }),
    );
  }
}

void perform(workerData as Request);
