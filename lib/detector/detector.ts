import { throwIfAborted, unlessAborted } from '../abort';
import { HalfboxError } from '../errors';
import { Gate } from '../gate';
import { decodeFile, takeFile } from '../image/decode';
import { checkPixelCount, type Decoded, isRawImage, toPixels } from '../image/pixels';
import type {
  DetectOptions,
  DetectorOptions,
  DetectResult,
  ImageSource,
  ModelInfo,
  ModelSource,
  RawImage,
} from '../types';
import { toDetections, toFeeds } from './feeds';
import { FramePool } from './frame-pool';
import { load, type Loaded } from './load';
import { checkDetectOptions, checkServing, type Serving } from './options';
import { geometryOf } from './placement';
import { checkSelection, resolveSelection } from './selection';

/** Enough to hide decoding behind inference. Further files wait undecoded, which takes less memory. */
const DECODED_AHEAD = 2;

type Run = (pixels: Decoded, decodeMs: number) => Promise<DetectResult>;
/** Gets the pixels of one call, once the model is loaded, and runs them. */
type Supply = (loaded: Loaded, run: Run) => Promise<DetectResult>;

/** Finds objects in pictures with an exported detector. */
export class Detector implements AsyncDisposable {
  /** Need not be awaited: a failed load never crashes the process, and `detect` reports it. */
  readonly ready: Promise<ModelInfo>;
  readonly #loading: Promise<Loaded>;
  #serving: Serving = checkServing({});
  readonly #running: Gate;
  readonly #holdingFiles: Gate;
  readonly #frames = new FramePool();
  readonly #pending = new Set<Promise<unknown>>();
  #closing: Promise<void> | undefined;

  /** Returns at once and loads in the background. */
  constructor(model: ModelSource, options: DetectorOptions = {}) {
    this.#loading = this.#load(model, options);
    this.ready = this.#loading.then(({ info }) => info);
    this.ready.catch(() => undefined);
    this.#running = new Gate(this.#serving.concurrency);
    this.#holdingFiles = new Gate(this.#serving.concurrency + DECODED_AHEAD);
  }

  async #load(model: ModelSource, options: DetectorOptions): Promise<Loaded> {
    this.#serving = checkServing(options);
    return load(model, options, this.#serving.concurrency);
  }

  /** The calls that are running or waiting. */
  get pending(): number {
    return this.#pending.size;
  }

  /** Raw pixels are copied before this returns, so their buffer can be reused at once. */
  async detect(image: ImageSource, options: DetectOptions = {}): Promise<DetectResult> {
    if (this.#closing)
      throw new HalfboxError('CLOSED', 'The detector is closed. Create a new one.');
    checkDetectOptions(options);
    throwIfAborted(options.signal);
    const { concurrency, maxQueue } = this.#serving;
    if (this.pending >= concurrency + maxQueue) {
      const message = `The detector is busy, and its queue of ${maxQueue} is full.`;
      throw new HalfboxError('QUEUE_FULL', `${message} Try again later, or raise maxQueue.`);
    }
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
    const chosen = checkSelection(options);
    const { signal } = options;
    const supply = isRawImage(image) ? this.#takeFrame(image) : this.#takeFile(image, signal);
    const loaded = await unlessAborted(this.#loading, signal);
    const { session, plan } = loaded;
    const selection = resolveSelection(plan, loaded.selection, chosen);

    return supply(loaded, async (pixels, decode) => {
      const feeds = toFeeds(plan, pixels, pixels.original, selection);
      const { outputs, milliseconds: inference } = await this.#running.pass(signal, () =>
        session.run(feeds, plan.fetches, undefined, signal),
      );
      const detections = toDetections(plan, outputs);
      const total = performance.now() - start;
      const queue = Math.max(0, total - decode - inference);
      return { detections, ...pixels.original, timings: { queue, decode, inference, total } };
    });
  }

  #takeFrame(image: RawImage): Supply {
    const pixels = toPixels(image);
    const original = { width: pixels.width, height: pixels.height };
    checkPixelCount('the raw image', original, this.#serving.maxPixels);
    const data = this.#frames.copy(pixels.data);
    return (_, run) =>
      run({ ...pixels, data, original }, 0).finally(() => this.#frames.giveBack(data));
  }

  #takeFile(image: unknown, signal: AbortSignal | undefined): Supply {
    const file = takeFile(image);
    const { maxPixels, fullDecode } = this.#serving;
    return ({ plan }, run) =>
      this.#holdingFiles.pass(signal, async () => {
        const shrinkFor = fullDecode ? undefined : geometryOf(plan);
        const decoded = await decodeFile(file, { maxPixels, shrinkFor }, signal);
        return run(decoded, decoded.milliseconds);
      });
  }

  /** Lets the calls already made finish, then frees the model. It can be called again. */
  close(): Promise<void> {
    return (this.#closing ??= this.#close());
  }

  async #close(): Promise<void> {
    await Promise.allSettled(this.#pending);
    this.#frames.clear();
    const loaded = await this.#loading.catch(() => undefined);
    await loaded?.session.release();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }
}
