import { join } from 'node:path';
import { MessageChannel } from 'node:worker_threads';
import { unlessAborted } from '../base/abort';
import { codeOf, HalfboxError } from '../base/errors';
import { runOnce } from '../base/run-once';
import type { PackedImages } from './packed-images';
import type { Request } from './read-truth';
import type { Truth } from './truth';

/** Lists the images, and reads and matches the annotations, in a worker thread. */
export async function readTruthInWorker(
  request: Request,
  signal: AbortSignal | undefined,
): Promise<Truth<PackedImages>> {
  const { port1, port2: cancel } = new MessageChannel();
  const reading = runOnce<Truth<PackedImages>>(join(__dirname, 'worker.js'), {
    workerData: { request, cancel },
    transferList: [cancel],
  });
  try {
    return await unlessAborted(reading, signal);
  } catch (cause) {
    port1.postMessage('cancel');
    if (codeOf(cause) !== 'OUT_OF_MEMORY') throw cause;
    const message = `${request.annotations} does not fit in memory. Split it, or raise --max-old-space-size.`;
    throw new HalfboxError('OUT_OF_MEMORY', message, { cause });
  } finally {
    port1.close();
  }
}
