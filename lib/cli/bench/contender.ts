// One pipeline in a process of its own, so that its memory and its event loop are its alone.
import { Detector } from '../../api/detector';
import { codeOf, HalfboxError, messageOf } from '../../base/errors';
import { readUserFile } from '../../base/files';
import type { DetectorOptions } from '../../base/types';
import type { DetectorPlan } from '../../compile/plan';
import { decodeImage } from '../../image/decode';
import type { Pixels } from '../../image/pixels';
import { providersFor } from '../../runtime/providers/device';
import { LOG_ONLY_FATAL } from '../../runtime/settings';
import { toCandidate } from './agreement';
import { BaselinePipeline, type Outcome } from './baseline-pipeline';
import { generatedFrame } from './frame';

export interface Setup {
  model: string | Uint8Array;
  options: DetectorOptions;
  files: string[];
  /** Decodes the images beforehand, as a camera's frames would come. */
  raw: boolean;
  /** Present for the baseline pipeline. */
  plan?: DetectorPlan;
}

export interface Run extends Outcome {
  /** The longest that a timer had to wait. */
  stallMs: number;
  residentBytes: number;
}

export type Request = { setup: Setup } | { index: number };
export type Reply = { run?: Run } | { code: string; message: string };

type Pipeline = (image: Uint8Array | Pixels) => Promise<Outcome>;

async function load({ model, options, plan }: Setup): Promise<Pipeline> {
  if (plan) {
    const { InferenceSession } = await import('onnxruntime-node');
    const settings = {
      intraOpNumThreads: options.threads,
      logSeverityLevel: LOG_ONLY_FATAL,
      executionProviders: providersFor(options.device),
    } as const;
    const session = await InferenceSession.create(model as string, settings).catch(
      (cause: unknown) => {
        throw new HalfboxError('MODEL_LOAD_FAILED', messageOf(cause), { cause });
      },
    );
    const baseline = new BaselinePipeline(session, plan);
    return (image) => baseline.detect(image);
  }
  const detector = new Detector(model, options);
  await detector.ready;
  return async (image) => {
    const { detections, timings } = await detector.detect(image);
    const { decode, inference, queue, total } = timings;
    return {
      boxes: detections.map(toCandidate),
      timings: { decode, inference, other: queue, total },
    };
  };
}

async function watch(work: () => Promise<Outcome>): Promise<Run> {
  let [last, stallMs] = [performance.now(), 0];
  const tick = (): void => {
    const now = performance.now();
    [last, stallMs] = [now, Math.max(stallMs, now - last)];
  };
  const timer = setInterval(tick, 1);
  const outcome = await work().finally(() => clearInterval(timer));
  tick();
  return { ...outcome, stallMs, residentBytes: process.memoryUsage.rss() };
}

let pipeline: Pipeline;
let images: (Uint8Array | Pixels)[] = [];

async function answer(request: Request): Promise<Reply> {
  if ('index' in request) return { run: await watch(() => pipeline(images[request.index]!)) };
  const { files, raw } = request.setup;
  images = await Promise.all(
    files.map((path) => (raw ? decodeImage(path) : readUserFile('image', path))),
  );
  if (images.length === 0) images = [generatedFrame()];
  pipeline = await load(request.setup);
  return {};
}

process.on('message', (request: Request) => {
  void answer(request)
    .catch((error: unknown) => ({
      code: error instanceof HalfboxError ? codeOf(error) : 'RUN_FAILED',
      message: messageOf(error),
    }))
    .then((reply) => process.send?.(reply));
});
