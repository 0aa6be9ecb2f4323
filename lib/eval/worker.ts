// A worker that reads one data set and exits, which returns the parsed files' memory at once.
import { parentPort, workerData } from 'node:worker_threads';
import { toFailure } from '../base/reply';
import { packImages } from './packed-images';
import { readTruth, type Request } from './read-truth';

const request = workerData as Request;

readTruth(request)
  .then((truth) => {
    const images = packImages(truth.images);
    const memory = [images.numbers.buffer, images.shapes.buffer];
    parentPort?.postMessage({ result: { ...truth, images } }, memory);
  })
  .catch((error: unknown) => {
    const message = `Cannot read ${request.annotations}`;
    parentPort?.postMessage(toFailure(error, { code: 'INVALID_ANNOTATIONS', message }));
  });
