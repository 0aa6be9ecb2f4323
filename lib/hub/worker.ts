// Loading the Hub's client and checking a model would both stall the event loop.
import { parentPort, workerData } from 'node:worker_threads';
import { toFailure } from '../base/reply';
import { download } from './download';
import type { HubModel } from './location';

download(workerData as HubModel, (progress) => parentPort?.postMessage({ progress })).then(
  () => parentPort?.postMessage({ result: undefined }),
  (error: unknown) =>
    parentPort?.postMessage(
      toFailure(error, { code: 'INVALID_MODEL', message: 'Cannot read the downloaded model' }),
    ),
);
