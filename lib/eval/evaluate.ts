import { basename } from 'node:path';
import * as v from 'valibot';
import { Detector } from '../api/detector';
import { DETECTOR_KEYS, detectorOptionsIn } from '../api/options';
import { throwIfAborted, unlessAborted } from '../base/abort';
import { warnOnceOfFailure } from '../base/callback-warning';
import { toPath } from '../base/files';
import { invalid } from '../base/invalid';
import { abortSignal, boolean, callback, check, list, object, string } from '../base/schemas';
import type { ModelSource } from '../base/types';
import { warnerOfUnknown } from '../base/unknown-options';
import { readTruthInWorker } from './client';
import { SHAPE_OF_TASK } from './measures/table';
import type { Request } from './read-truth';
import { preparePlace, writeReport } from './report/write';
import { EvaluationRun } from './run';
import type { EvaluateOptions, Evaluation } from './types';

/** Average precision needs the unlikely boxes too. */
const LOW_THRESHOLD = 0.001;
const IMAGES_PER_TURN = 32;

const warnOfUnknown = warnerOfUnknown([
  ...DETECTOR_KEYS,
  'annotations',
  'analysis',
  'report',
  'keypointSigmas',
  'signal',
  'onProgress',
]);

const POSITIVE = 'a number above 0';
const SIGMAS = v.optional(
  list(v.pipe(v.number(POSITIVE), v.finite(POSITIVE), v.gtValue(0, POSITIVE))),
);

type Location = string | URL;

const toText = (what: string, location: unknown): string =>
  location instanceof URL ? toPath(what, location) : check(what, string, location);

/** Without annotations, the one location is a data set, which has both. */
function toSources(
  locations: Location | readonly Location[],
  annotations: Location | undefined,
): Omit<Request, 'labels'> {
  const images = [locations].flat().map((each) => toText('images', each));
  if (annotations !== undefined)
    return { images, annotations: toPath('annotations', toText('annotations', annotations)) };
  if (images.length === 1) return { annotations: toPath('the data set', images[0]!) };
  throw invalid('annotations', 'given, unless the images are one data set', annotations);
}

/** A throw ends the run with that error. Nothing waits for a promise, so a rejection only warns. */
function toReporter(
  onProgress: EvaluateOptions['onProgress'],
): (done: number, total: number) => void {
  const warn = warnOnceOfFailure('onProgress');
  return (done, total) => void Promise.resolve(onProgress?.({ done, total })).catch(warn);
}

/** The precisions take turns, so that the machine's mood does not decide which is faster. */
export async function evaluateEach(
  model: ModelSource,
  images: Location | readonly Location[],
  options: Partial<EvaluateOptions>,
  precisions: readonly EvaluateOptions['precision'][],
): Promise<Evaluation[]> {
  // All that the caller could change is read or copied before the first await.
  const { annotations, scoreThreshold: threshold, onProgress } = options;
  const classes = Array.isArray(options.classes) ? options.classes.slice() : options.classes;
  const signal = check('signal', v.optional(abortSignal), options.signal);
  check('onProgress', v.optional(callback()), onProgress);
  const tell = toReporter(onProgress);
  const place =
    options.report === undefined ? undefined : toPath('report', toText('report', options.report));
  const analysis = check('analysis', v.optional(boolean), options.analysis) || place !== undefined;
  const keypointSigmas = check('keypointSigmas', SIGMAS, options.keypointSigmas);
  const sources = toSources(images, annotations);
  const name =
    typeof model === 'string' || model instanceof URL ? basename(String(model)) : 'a model';
  throwIfAborted(signal);
  const settings = detectorOptionsIn(options);
  const detectors = precisions.map((precision) => new Detector(model, { ...settings, precision }));
  try {
    const infos = await unlessAborted(Promise.all(detectors.map(({ ready }) => ready)), signal);
    const { labels, task } = infos[0]!;
    const request = { ...sources, labels, shapes: SHAPE_OF_TASK[task] };
    const truth = await readTruthInWorker(request, signal);
    const report = place && (await preparePlace(place));
    const runs = infos.map((info, i) => {
      const lowest = info.fixedOptions.includes('scoreThreshold') ? undefined : LOW_THRESHOLD;
      const scoreThreshold = threshold ?? lowest;
      const selection = { scoreThreshold, classes, signal };
      return new EvaluationRun(detectors[i]!, info, truth, selection, { analysis, keypointSigmas });
    });
    const { files } = truth.images;
    // The first use of the decoder and of each model is slow. A bad image is reported in its turn.
    for (const detector of detectors)
      await detector.detect(files[0]!, { signal, tile: false }).catch(() => undefined);
    const total = files.length * runs.length;
    const turn = runs.length > 1 ? IMAGES_PER_TURN : total;
    let done = 0;
    for (let start = 0; start < files.length; start += turn) {
      for (const run of runs) await run.score(start, start + turn, () => tell(++done, total));
    }
    const results = await Promise.all(runs.map((run) => run.result()));
    if (!report) return results;
    const titles = results.map(({ precision }, i) =>
      runs.length > 1 ? precisions[i]! : precision,
    );
    await writeReport(
      report,
      { model: name, titles, results },
      { maxPixels: settings.maxPixels, signal },
    );
    return results.map((result) => ({ ...result, report }));
  } finally {
    await Promise.all(detectors.map((detector) => detector.close()));
  }
}

/**
 * Measures COCO's mean average precision on labelled images: a folder, a pattern, or a list.
 * Without `annotations`, `images` is a data.yaml or a data set's folder.
 */
export async function evaluate(
  model: ModelSource,
  images: Location | readonly Location[],
  options: Partial<EvaluateOptions> = {},
): Promise<Evaluation> {
  warnOfUnknown(check('options', object, options));
  return (await evaluateEach(model, images, options, [options.precision]))[0]!;
}
