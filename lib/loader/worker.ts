// A worker that performs one job and exits, which returns the parsed model's memory at once.
import { parentPort, workerData } from 'node:worker_threads';
import type { Request } from './jobs';
import { perform } from './perform';

void perform(workerData as Request).then((reply) => {
  const bytes = 'result' in reply && reply.result.bytes;
  parentPort?.postMessage(reply, bytes ? [bytes.buffer] : []);
});
