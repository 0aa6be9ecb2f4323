import { join } from 'node:path';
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
  try {
    return await runOnce<Truth<PackedImages>>(
      join(__dirname, 'worker.js'),
      { workerData: request },
      undefined,
      signal,
    );
  } catch (cause) {
    if (codeOf(cause) !== 'OUT_OF_MEMORY') throw cause;
    const message = `${request.annotations} does not fit in memory. Split it, or raise --max-old-space-size.`;
    throw new HalfboxError('OUT_OF_MEMORY', message, { cause });
  }
}
