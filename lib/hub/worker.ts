// Loading the HTTP client and checking a model would both stall the event loop.
import { parentPort, workerData } from 'node:worker_threads';
import { type Reply, toFailure } from '../base/reply';
import { type Claim, take } from './claim';
import { download, store } from './download';
import type { HubModel } from './location';

async function perform({ model, claim }: { model: HubModel; claim: Claim }): Promise<Reply<void>> {
  try {
    const files = await download(model, (progress) => parentPort?.postMessage({ progress }));
    if (take(claim)) await store(model, files);
    return { result: undefined };
  } catch (error) {
    return toFailure(error, { code: 'INVALID_MODEL', message: 'Cannot read the downloaded model' });
  }
}

// undici calls its proxy agent experimental, which the user can do nothing about.
process.removeAllListeners('warning');

void perform(workerData as Parameters<typeof perform>[0]).then((reply) => {
  parentPort?.postMessage(reply);
  // This ends the thread alone, and with it the connections that are kept alive.
  process.exit();
});
