// A worker that reads one data set and exits, which returns the parsed files' memory at once.
import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import { toFailure } from '../base/reply';
import { packImages } from './packed-images';
import { readTruth, type Request } from './read-truth';

const { request, cancel } = workerData as { request: Request; cancel: MessagePort };

// In a worker, this ends only the thread.
cancel.once('message', () => process.exit());
cancel.unref();

readTruth(request)
  .then((truth) => {
    const images = packImages(truth.images);
    parentPort?.postMessage({ result: { ...truth, images } }, [images.numbers.buffer]);
  })
  .catch((error: unknown) => {
    const message = `Cannot read ${request.annotations}`;
    parentPort?.postMessage(toFailure(error, { code: 'INVALID_ANNOTATIONS', message }));
  });
