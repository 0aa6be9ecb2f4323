import { basename } from 'node:path';
import { isUint8Array } from 'node:util/types';
import * as v from 'valibot';
import { warnOnceOfFailure } from '../base/callback-warning';
import { HalfboxError } from '../base/errors';
import { invalid } from '../base/invalid';
import { abortSignal, callback, check, object } from '../base/schemas';
import type { ModelSource, Quantized, QuantizeOptions } from '../base/types';
import { warnerOfUnknown } from '../base/unknown-options';
import { inWorker } from '../loader/client';
import { calibrate, type Images } from './calibrate';
import {
  checkDetectorOptions,
  DETECTOR_KEYS,
  detectorOptionsIn,
  toCompileOptions,
} from './options';

const warnOfUnknown = warnerOfUnknown([...DETECTOR_KEYS, 'signal', 'onProgress']);

export interface QuantizedFile extends Quantized {
  /** The other files that the model was read from, and those that it still needs beside it. */
  weightFiles: string[];
  sideFiles: string[];
}

function checkImages(images: Images): void {
  const isIterable =
    Object(images) === images && (Symbol.iterator in images || Symbol.asyncIterator in images);
  if (!isIterable || isUint8Array(images))
    throw invalid('the images', 'an iterable of images, such as an array of paths', images);
}

/** As quantize, with all that the worker found. */
export async function quantizeFile(
  model: ModelSource,
  images: Images,
  options: QuantizeOptions,
): Promise<QuantizedFile> {
  warnOfUnknown(check('options', object, options));
  const settings = checkDetectorOptions(detectorOptionsIn(options));
  const signal = check('signal', v.optional(abortSignal), options.signal);
  const { onProgress } = options;
  check('onProgress', v.optional(callback()), onProgress);
  checkImages(images);
  if (settings.precision === 'fp16' || settings.kernels === 'all') {
    const option =
      settings.kernels === 'all' ? "kernels cannot be 'all'" : "precision cannot be 'fp16'";
    const message = `${option}: a quantised model is standard ONNX in int8 and fp32. Leave it out.`;
    throw new HalfboxError('UNSUPPORTED_OPTION', message);
  }
  const total = Array.isArray(images) ? images.length : undefined;
  const warn = warnOnceOfFailure('onProgress');
  const onImage = (done: number): void =>
    void Promise.resolve(onProgress?.({ done, total })).catch(warn);

  const plain = { device: 'cpu', precision: 'fp32', kernels: 'none', batchSize: 1 } as const;
  const compiling = toCompileOptions({ ...settings, ...plain });
  const { onDownload } = settings;
  const float = await inWorker('widen', model, compiling, { onDownload, signal });
  const inFolder = { ...compiling, folder: float.folder };
  const probe = await inWorker('probe', float.bytes, inFolder, { signal });
  const { statistics, ...used } = await calibrate(probe, images, settings, { signal, onImage });
  const { plan, sideFiles } = probe;
  const made = await inWorker(
    'quantise',
    float.bytes,
    { ...inFolder, statistics, plan },
    { signal },
  );

  const beside = sideFiles.map(
    (file) => `Keep a copy of ${basename(file)} beside the quantised model, which needs it too.`,
  );
  return {
    model: made.bytes,
    changes: [...float.changes, ...made.changes],
    ...used,
    warnings: [...plan.warnings, ...made.warnings, ...beside],
    weightFiles: float.weightFiles,
    sideFiles,
  };
}
