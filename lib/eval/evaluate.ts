import { stat } from 'node:fs/promises';
import * as v from 'valibot';
import { Detector } from '../api/detector';
import { DETECTOR_KEYS, detectorOptionsIn } from '../api/options';
import { readError, toPath } from '../base/files';
import { invalid } from '../base/invalid';
import { callback, check, object, string } from '../base/schemas';
import type { ModelInfo, ModelSource } from '../base/types';
import { warnerOfUnknown } from '../base/unknown-options';
import { findImages } from '../image/find-images';
import { checkSomeMatch } from './categories';
import { readCocoTruth } from './coco-truth';
import { EvaluationRun } from './run';
import type { Truth } from './truth';
import type { EvaluateOptions, Evaluation } from './types';
import { readYoloTruth } from './yolo-truth';

/** Average precision needs the unlikely boxes too. */
const LOW_THRESHOLD = 0.001;
const IMAGES_PER_TURN = 32;

const warnOfUnknown = warnerOfUnknown([...DETECTOR_KEYS, 'annotations', 'signal', 'onProgress']);

type Location = string | URL;

async function locate(
  what: string,
  location: Location,
): Promise<{ path: string; isFolder: boolean }> {
  const path = toPath(what, location instanceof URL ? location : check(what, string, location));
  const found = await stat(path).catch((cause: unknown) => {
    throw readError('file or folder', path, cause);
  });
  return { path, isFolder: found.isDirectory() };
}

async function listAll(images: Location | readonly Location[]): Promise<string[]> {
  const listings = [images].flat().map(async (each) => {
    const path = each instanceof URL ? toPath('images', each) : check('images', string, each);
    const found = await findImages(path, { subfolders: true });
    // A mistyped folder would otherwise pass for one image that the annotations lack.
    if (found[0] === path) await locate('images', path);
    return found;
  });
  const files = [...new Set((await Promise.all(listings)).flat())];
  if (files.length === 0) throw invalid('images', 'a folder, a pattern or some files', images);
  return files;
}

async function readTruth(
  annotations: Location,
  files: string[],
  { labels }: ModelInfo,
): Promise<Truth> {
  const { path, isFolder } = await locate('annotations', annotations);
  const truth = await (isFolder
    ? readYoloTruth(path, files, labels.length)
    : readCocoTruth(path, files));
  if (truth.categories) checkSomeMatch(path, truth.categories, labels);
  return truth;
}

/** The precisions take turns, so that the machine's mood does not decide which is faster. */
export async function evaluateEach(
  model: ModelSource,
  images: Location | readonly Location[],
  options: EvaluateOptions,
  precisions: readonly EvaluateOptions['precision'][],
): Promise<Evaluation[]> {
  const { annotations, classes, signal, onProgress } = options;
  check('onProgress', v.optional(callback()), onProgress);
  const detectors = precisions.map(
    (precision) => new Detector(model, { ...detectorOptionsIn(options), precision }),
  );
  try {
    const infos = await Promise.all(detectors.map(({ ready }) => ready));
    const truth = await readTruth(annotations, await listAll(images), infos[0]!);
    const runs = infos.map((info, i) => {
      const lowest = info.fixedOptions.includes('scoreThreshold') ? undefined : LOW_THRESHOLD;
      const scoreThreshold = options.scoreThreshold ?? lowest;
      return new EvaluationRun(detectors[i]!, info, truth, { scoreThreshold, classes, signal });
    });
    // The first use of the decoder and of each model is slow. A bad image is reported in its turn.
    for (const detector of detectors)
      await detector.detect(truth.images[0]!.file, { signal, tile: false }).catch(() => undefined);
    const total = truth.images.length * runs.length;
    const turn = runs.length > 1 ? IMAGES_PER_TURN : total;
    let done = 0;
    for (let start = 0; start < truth.images.length; start += turn) {
      for (const run of runs) {
        await run.score(truth.images.slice(start, start + turn), () =>
          onProgress?.({ done: ++done, total }),
        );
      }
    }
    return runs.map((run) => run.result());
  } finally {
    await Promise.all(detectors.map((detector) => detector.close()));
  }
}

/** Measures COCO's mean average precision on labelled images: a folder, a pattern, or a list. */
export async function evaluate(
  model: ModelSource,
  images: Location | readonly Location[],
  options: EvaluateOptions,
): Promise<Evaluation> {
  warnOfUnknown(check('options', object, options));
  return (await evaluateEach(model, images, options, [options.precision]))[0]!;
}
