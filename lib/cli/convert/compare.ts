// The original and the quantised model, in turns on the same images.
import { Detector } from '../../api/detector';
import { unlessAborted } from '../../base/abort';
import { HalfboxError } from '../../base/errors';
import { percentiles } from '../../base/percentiles';
import type { DetectorOptions, ModelSource } from '../../base/types';
import { type Agreement, AgreementCounter, PARTNER_SCORE } from '../../eval/agreement';
import { letThreadsRest } from '../rest';

/** Each timed run needs a pause before it, so the rest are only compared. */
const TIMED_IMAGES = 10;

export interface Both<T> {
  original: T;
  int8: T;
}

export interface Comparison {
  /** Those that could be read. */
  images: number;
  agreement: Agreement;
  /** The median for one image. */
  inferenceMs: Both<number>;
  faults: HalfboxError[];
}

export async function compare(
  models: Both<ModelSource>,
  files: readonly string[],
  options: DetectorOptions,
  { signal, onImage }: { signal: AbortSignal; onImage: (done: number) => void },
): Promise<Comparison> {
  const detectors = [models.original, models.int8].map((model) => new Detector(model, options));
  const counter = new AgreementCounter();
  const times: Both<number[]> = { original: [], int8: [] };
  const faults: HalfboxError[] = [];
  try {
    const infos = await unlessAborted(Promise.all(detectors.map(({ ready }) => ready)), signal);
    const isFixed = infos.some(({ fixedOptions }) => fixedOptions.includes('scoreThreshold'));
    const call = { signal, scoreThreshold: isFixed ? undefined : PARTNER_SCORE };
    for (const [index, file] of files.entries()) {
      try {
        // The first run of each model is slow.
        if (times.original.length === 0)
          for (const each of detectors) await each.detect(file, call);
        const isTimed = times.original.length < TIMED_IMAGES;
        if (isTimed) await letThreadsRest();
        const original = await detectors[0]!.detect(file, call);
        if (isTimed) await letThreadsRest();
        const int8 = await detectors[1]!.detect(file, call);
        counter.add(original.detections, int8.detections);
        if (isTimed) {
          times.original.push(original.timings.inference);
          times.int8.push(int8.timings.inference);
        }
      } catch (error) {
        if (!(error instanceof HalfboxError && /IMAGE|FILE/.test(error.code))) throw error;
        faults.push(error);
      }
      onImage(index + 1);
    }
  } finally {
    await Promise.all(detectors.map((detector) => detector.close()));
  }
  if (times.original.length === 0) {
    const message = `None of the images that were held out to check the model can be read. The first fault: ${faults[0]?.message}`;
    throw new HalfboxError('INVALID_IMAGE', message);
  }
  return {
    images: files.length - faults.length,
    agreement: counter.result(),
    inferenceMs: { original: percentiles(times.original).p50, int8: percentiles(times.int8).p50 },
    faults,
  };
}
