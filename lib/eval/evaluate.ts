import { stat } from 'node:fs/promises';
import { Detector } from '../api/detector';
import { readError, toPath } from '../base/files';
import type { EvaluateOptions, Evaluation, ModelInfo, ModelSource } from '../base/types';
import { checkObject, checkString, invalid } from '../base/validate';
import { findPictures } from '../image/find-images';
import { checkSomeMatch } from './categories';
import { readCocoTruth } from './coco-truth';
import { Trial } from './run';
import type { Truth } from './truth';
import { readYoloTruth } from './yolo-truth';

/** Average precision needs the unlikely boxes too. */
const LOW_THRESHOLD = 0.001;
const PICTURES_PER_TURN = 32;

type Location = string | URL;

async function locate(
  what: string,
  location: Location,
): Promise<{ path: string; isFolder: boolean }> {
  const path = toPath(what, location instanceof URL ? location : checkString(what, location));
  const found = await stat(path).catch((cause: unknown) => {
    throw readError('file or folder', path, cause);
  });
  return { path, isFolder: found.isDirectory() };
}

async function listAll(pictures: Location | readonly Location[]): Promise<string[]> {
  const listings = [pictures].flat().map(async (each) => {
    const path = each instanceof URL ? toPath('pictures', each) : checkString('pictures', each);
    const found = await findPictures(path, { subfolders: true });
    // A mistyped folder would otherwise pass for one picture that the annotations lack.
    if (found[0] === path) await locate('pictures', path);
    return found;
  });
  const files = [...new Set((await Promise.all(listings)).flat())];
  if (files.length === 0) throw invalid('pictures', 'a folder, a pattern or some files', pictures);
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
  pictures: Location | readonly Location[],
  options: EvaluateOptions,
  precisions: readonly EvaluateOptions['precision'][],
): Promise<Evaluation[]> {
  const { annotations, classes, signal, onProgress } = options;
  if (onProgress !== undefined && typeof onProgress !== 'function')
    throw invalid('onProgress', 'a function', onProgress);
  const detectors = precisions.map((precision) => new Detector(model, { ...options, precision }));
  try {
    const infos = await Promise.all(detectors.map(({ ready }) => ready));
    const truth = await readTruth(annotations, await listAll(pictures), infos[0]!);
    const trials = infos.map((info, i) => {
      const lowest = info.fixedOptions.includes('scoreThreshold') ? undefined : LOW_THRESHOLD;
      const scoreThreshold = options.scoreThreshold ?? lowest;
      return new Trial(detectors[i]!, info, truth, { scoreThreshold, classes, signal });
    });
    // The first use of the decoder and of each model is slow. A bad picture is reported in its turn.
    for (const detector of detectors)
      await detector
        .detect(truth.pictures[0]!.file, { signal, tile: false })
        .catch(() => undefined);
    const total = truth.pictures.length * trials.length;
    const turn = trials.length > 1 ? PICTURES_PER_TURN : total;
    let done = 0;
    for (let start = 0; start < truth.pictures.length; start += turn) {
      for (const trial of trials) {
        await trial.run(truth.pictures.slice(start, start + turn), () =>
          onProgress?.({ done: ++done, total }),
        );
      }
    }
    return trials.map((trial) => trial.result());
  } finally {
    await Promise.all(detectors.map((detector) => detector.close()));
  }
}

/** Measures COCO's mean average precision on labelled pictures: a folder, a pattern, or a list. */
export async function evaluate(
  model: ModelSource,
  pictures: Location | readonly Location[],
  options: EvaluateOptions,
): Promise<Evaluation> {
  checkObject('options', options);
  return (await evaluateEach(model, pictures, options, [options.precision]))[0]!;
}
