import { isUint8Array } from 'node:util/types';
import { HalfboxError } from '../errors';
import { decodeImage } from '../image/decode';
import { isRawImage, toPixels } from '../image/pixels';
import { getInstructionSet } from '../runtime/instruction-sets';
import { Session, throwIfAborted } from '../runtime/session';
import { LOG_ONLY_FATAL, providersFor, toSessionSettings } from '../runtime/settings';
import type {
  DetectOptions,
  DetectorOptions,
  DetectResult,
  ImageSource,
  ModelInfo,
  ModelSource,
  Size,
} from '../types';
import { checkBoolean, checkInteger, optional } from '../validate';
import { inWorker } from '../worker/client';
import { toDetections, toFeeds } from './feeds';
import { checkDetectOptions, toCompileOptions } from './options';
import { networkScale } from './placement';
import type { DetectorPlan } from './plan';
import { checkSelection, type ResolvedSelection, resolveSelection } from './selection';

interface Loaded {
  session: Session;
  plan: DetectorPlan;
  selection: ResolvedSelection;
  shrinks: boolean;
  info: ModelInfo;
}

async function load(model: ModelSource, options: DetectorOptions): Promise<Loaded> {
  const compileOptions = toCompileOptions(options);
  const { device = 'cpu' } = compileOptions;
  const chosen = checkSelection(options);
  const shrinks = !optional(checkBoolean, 'fullDecode', options.fullDecode);
  const settings = toSessionSettings({
    intraOpNumThreads: optional(checkInteger, 'threads', options.threads, 1, 1024),
    logSeverityLevel: LOG_ONLY_FATAL,
    executionProviders: providersFor(device),
  });
  // The provider would otherwise round fp32 to 10 bits inside every convolution.
  if (settings.cuda) settings.cuda.allowsTf32 = false;
  const instructionSet = getInstructionSet();
  const ownConvolution = device === 'cpu' && ['avx2', 'avx512'].includes(instructionSet);
  const compiled = await inWorker('compile', model, { ...compileOptions, ownConvolution });
  const { plan, changes } = compiled;
  const { family, labels, inputSize, precision } = structuredClone(plan);
  return {
    plan,
    shrinks,
    selection: resolveSelection(plan, plan.defaults, chosen),
    session: await Session.load(compiled, settings),
    info: { family, labels, inputSize, precision, device, instructionSet, changes },
  };
}

/** Finds objects in pictures with an exported detector. */
export class Detector implements AsyncDisposable {
  /** Need not be awaited: a failed load never crashes the process, and `detect` reports it. */
  readonly ready: Promise<ModelInfo>;
  readonly #loading: Promise<Loaded>;
  #loaded: Loaded | undefined;
  readonly #pending = new Set<Promise<unknown>>();
  #closing: Promise<void> | undefined;

  /** Returns at once and loads in the background. */
  constructor(model: ModelSource, options: DetectorOptions = {}) {
    this.#loading = load(model, options).then((loaded) => (this.#loaded = loaded));
    this.ready = this.#loading.then(({ info }) => info);
    this.ready.catch(() => undefined);
  }

  /** Pixels and bytes are copied before this returns, so their buffer can be reused at once. */
  async detect(image: ImageSource, options: DetectOptions = {}): Promise<DetectResult> {
    if (this.#closing)
      throw new HalfboxError('CLOSED', 'The detector is closed. Create a new one.');
    const detection = this.#detect(image, options);
    this.#pending.add(detection);
    try {
      return await detection;
    } finally {
      this.#pending.delete(detection);
    }
  }

  async #detect(image: ImageSource, options: DetectOptions): Promise<DetectResult> {
    const start = performance.now();
    checkDetectOptions(options);
    const chosen = checkSelection(options);
    const { signal } = options;
    throwIfAborted(signal);

    // Once the model is loaded, raw pixels reach the addon's own copy with no await on the way.
    const raw = isRawImage(image) ? toPixels(image) : undefined;
    if (raw && !this.#loaded) raw.data = new Uint8Array(raw.data);
    if (isUint8Array(image)) image = new Uint8Array(image);
    const { session, plan, selection: base, shrinks } = this.#loaded ?? (await this.#loading);
    const selection = resolveSelection(plan, base, chosen);

    const decodeStart = performance.now();
    // Twice the network's size leaves the last halving to the resize that it was trained on.
    const leastScale = shrinks ? (size: Size): number => 2 * networkScale(size, plan) : undefined;
    const pixels = raw ? { ...raw, original: raw } : await decodeImage(image, leastScale);
    const decode = performance.now() - decodeStart;

    const feeds = toFeeds(plan, pixels, pixels.original, selection);
    const { outputs, milliseconds } = await session.run(feeds, plan.fetches, undefined, signal);
    const detections = toDetections(plan, outputs);
    const total = performance.now() - start;
    const queue = Math.max(0, total - decode - milliseconds);
    const { width, height } = pixels.original;
    return {
      detections,
      width,
      height,
      timings: { queue, decode, inference: milliseconds, total },
    };
  }

  /** Lets the calls already made finish, then frees the model. It can be called again. */
  close(): Promise<void> {
    this.#closing ??= Promise.allSettled([this.#loading, ...this.#pending]).then(() =>
      this.#loaded?.session.release(),
    );
    return this.#closing;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }
}
