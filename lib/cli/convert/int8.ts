// Quantises on some of the images, and measures the result on the others.
import { copyFile, mkdtemp, rm, stat, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { FEWEST_IMAGES } from '../../api/calibrate';
import { type QuantizedFile, quantizeFile } from '../../api/quantize';
import { HalfboxError } from '../../base/errors';
import { readError, writing } from '../../base/files';
import type { DetectorOptions, ModelSource } from '../../base/types';
import { evaluate } from '../../eval/evaluate';
import type { Evaluation } from '../../eval/types';
import { findImages } from '../../image/find-images';
import { Progress } from '../progress';
import { compare } from './compare';
import { type Int8Report, warningsAbout } from './int8-report';

/** More images than these change neither the ranges nor the verdict. */
const MOST_CALIBRATED = 64;
const MOST_COMPARED = 100;
const HELD_OUT_SHARE = 0.25;
const FEWEST_FILES = FEWEST_IMAGES + 2;

export interface Int8Job {
  source: string;
  calibrate: string;
  annotations: string | undefined;
  options: DetectorOptions;
  signal: AbortSignal;
}

/** Evenly, since neighbouring files are often alike. */
function spread(files: readonly string[], most: number): string[] {
  const count = Math.min(most, files.length);
  return Array.from({ length: count }, (_, i) => files[Math.floor((i * files.length) / count)]!);
}

async function splitImages(path: string): Promise<{ calibration: string[]; heldOut: string[] }> {
  const files = await findImages(path, { subfolders: true });
  if (files[0] === path) {
    await stat(path).catch((cause: unknown) => {
      throw readError('folder', path, cause);
    });
  }
  if (files.length < FEWEST_FILES) {
    throw new HalfboxError(
      'TOO_FEW_IMAGES',
      `--calibrate needs at least ${FEWEST_FILES} images, and ${path} has ${files.length}. Give 50 or more, like those that the model will see.`,
    );
  }
  const left = files.length - Math.floor(files.length * HELD_OUT_SHARE);
  const calibration = spread(files, Math.min(MOST_CALIBRATED, left));
  return { calibration, heldOut: files.filter((file) => !calibration.includes(file)) };
}

async function withProgress<T>(
  title: string,
  work: (update: (done: number, total: number) => void) => Promise<T>,
): Promise<T> {
  const progress = new Progress(title);
  return work((done, total) => progress.update(done, total)).finally(() => progress.stop());
}

/** A model that needs files beside it can only be loaded from a folder. */
async function withLoadable<T>(
  { model, sideFiles }: QuantizedFile,
  use: (model: ModelSource) => Promise<T>,
): Promise<T> {
  if (sideFiles.length === 0) return use(model);
  const folder = await writing(tmpdir(), mkdtemp(join(tmpdir(), 'halfbox-')));
  const path = join(folder, 'model.onnx');
  try {
    const copies = sideFiles.map((file) => copyFile(file, join(folder, basename(file))));
    await writing(path, Promise.all([writeFile(path, model), ...copies]));
    return await use(path);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

export async function toInt8(job: Int8Job): Promise<QuantizedFile & { report: Int8Report }> {
  const { source, annotations, options, signal } = job;
  const { calibration, heldOut } = await splitImages(job.calibrate);
  const measure = async (title: string, model: ModelSource): Promise<Evaluation | undefined> => {
    if (annotations === undefined) return undefined;
    return withProgress(title, (update) =>
      evaluate(model, heldOut, {
        ...{ ...options, annotations, signal },
        onProgress: ({ done, total }) => update(done, total),
      }),
    );
  };
  // First, so that a fault in the annotations shows at once.
  const before = await measure("The original's mAP", source);
  const made = await withProgress('Calibrating', (update) =>
    quantizeFile(source, calibration, {
      ...{ ...options, signal },
      onProgress: ({ done }) => update(done, calibration.length),
    }),
  );

  return withLoadable(made, async (int8) => {
    const files = spread(heldOut, MOST_COMPARED);
    const { images, agreement, inferenceMs, faults } = await withProgress('Comparing', (update) =>
      compare({ original: source, int8 }, files, options, {
        signal,
        onImage: (done) => update(done, files.length),
      }),
    );
    const after = await measure('The mAP in int8', int8);
    const unread = [...made.skipped, ...(before?.failed ?? [])].map(({ error }) => error);
    const skipped = [...unread, ...faults].map(({ message }) => `Skipped an image: ${message}`);
    const report: Int8Report = {
      ...{ calibrationImages: made.images, heldOutImages: images, agreement, inferenceMs },
      mAP: before && after && { original: before.mAP, int8: after.mAP, images: after.pictures },
      warnings: [...new Set([...skipped, ...made.warnings, ...(before?.warnings ?? [])])],
    };
    report.warnings.push(...warningsAbout(report));
    return { ...made, report };
  });
}
