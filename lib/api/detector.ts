import { isUint8Array } from 'node:util/types';
import { throwIfAborted, unlessAborted } from '../base/abort';
import { HalfboxError } from '../base/errors';
import { invalid } from '../base/invalid';
import { mapInOrder } from '../base/map-in-order';
import { Semaphore } from '../base/semaphore';
import type {
  DetectOptions,
  DetectorOptions,
  DetectOutcome,
  DetectResult,
  ImageSource,
  ModelInfo,
  ModelSource,
  RawImage,
} from '../base/types';
import { MAX_BATCH_SIZE } from '../compile/plan';
import { withImageResult } from '../image/client';
import { takeFile } from '../image/decode';
import { checkPixelCount, type Decoded, isRawImage, toPixels } from '../image/pixels';
import { warmUpDecoder } from '../image/warm-up';
import { detectInTiles } from '../serve/detect-in-tiles';
import { FramePool } from '../serve/frame-pool';
import { resolveSelection } from '../serve/selection';
import { load, type Loaded } from './load';
import { type Call, checkCall, checkDetectorOptions } from './options';

/** Enough to hide decoding behind inference. Further files wait undecoded, which takes less memory. */
const DECODED_AHEAD = 2;

/** How many images keep the network busy, with the next batch ready. */
const windowOf = ({ runner }: Loaded): number =>
  runner.capacity + Math.max(DECODED_AHEAD, runner.plan.batchItems.length);

type Run = (pixels: Decoded, decodeMs: number) => Promise<DetectResult>;
/** Gets the pixels of one call, once the model is loaded, and runs them. */
type Supply = (loaded: Loaded, run: Run) => Promise<DetectResult>;

/** Finds objects in images with an exported detector. */
export class Detector implements AsyncDisposable {
  /** Need not be awaited: a failed load never crashes the process, and `detect` reports it. */
  readonly ready: Promise<ModelInfo>;
  readonly #loading: Promise<Loaded>;
  #settings = checkDetectorOptions({});
  #holdingFiles: Semaphore | undefined;
  readonly #frames = new FramePool();
  readonly #pending = new Set<Promise<unknown>>();
  /** The pending calls of `detect`. What `detectMany` reads ahead has a limit of its own. */
  #admitted = 0;
  #batchSize = MAX_BATCH_SIZE;
  #isLoaded = false;
  readonly #stopDownload = new AbortController();
  #closing: Promise<void> | undefined;

  /** Returns at once and loads in the background. */
  constructor(model: ModelSource, options: DetectorOptions = {}) {
    this.#loading = this.#load(model, options);
    this.ready = this.#loading.then(({ info }) => info);
    this.ready.catch(() => undefined);
  }

  async #load(model: ModelSource, options: DetectorOptions): Promise<Loaded> {
    this.#settings = checkDetectorOptions(options);
    const loaded = await load(model, this.#settings, this.#stopDownload.signal);
    this.#batchSize = loaded.info.batchSize;
    this.#frames.expect(windowOf(loaded));
    this.#isLoaded = true;
    return loaded;
  }

  /** The calls that are running or waiting. */
  get pending(): number {
    return this.#pending.size;
  }

  /** Raw pixels are copied before this returns, so their buffer can be reused at once. */
  async detect(image: ImageSource, options: DetectOptions = {}): Promise<DetectResult> {
    this.#checkOpen();
    const call = checkCall(options, this.#settings);
    throwIfAborted(call.signal);
    const ahead = this.#admitted;
    this.#checkRoom(ahead);
    this.#admitted++;
    try {
      return await this.#whilePending(this.#detect(image, call, ahead));
    } finally {
      this.#admitted--;
    }
  }

  /** Until the model is loaded, its batch may have any size. */
  #checkRoom(ahead: number): void {
    const { concurrency, maxQueue, batchSize = this.#batchSize } = this.#settings;
    if (ahead < concurrency * batchSize + maxQueue) return;
    const message = `The detector is busy, and its queue of ${maxQueue} is full.`;
    throw new HalfboxError('QUEUE_FULL', `${message} Try again later, or raise maxQueue.`);
  }

  /**
   * Yields a result or an error for each image, in order, and reads only a few ahead. It throws
   * what concerns them all: a failed load, a bad option, an abort, or an error of the source.
   */
  detectMany<Image extends ImageSource>(
    source: Iterable<Image | PromiseLike<Image>> | AsyncIterable<Image>,
    options: DetectOptions = {},
  ): AsyncGenerator<DetectOutcome<Image>, void, undefined> {
    // The options are read now, though a generator starts, and so fails, only at its first item.
    const call = new Promise<Call>((resolve) => resolve(checkCall(options, this.#settings)));
    call.catch(() => undefined);
    return this.#detectMany(source, call);
  }

  async *#detectMany<Image extends ImageSource>(
    source: Iterable<Image | PromiseLike<Image>> | AsyncIterable<Image>,
    checking: Promise<Call>,
  ): AsyncGenerator<DetectOutcome<Image>, void, undefined> {
    this.#checkOpen();
    const isIterable =
      Object(source) === source && (Symbol.iterator in source || Symbol.asyncIterator in source);
    if (!isIterable || isUint8Array(source))
      throw invalid('the source', 'an iterable of images', source);
    const call = await checking;
    const loaded = await unlessAborted(this.#loading, call.signal);
    resolveSelection(loaded.runner.plan, loaded.selection, call.chosen);

    const attempt = async (
      image: Image,
      index: number,
      signal: AbortSignal,
    ): Promise<DetectOutcome<Image>> => {
      this.#checkOpen();
      try {
        return {
          index,
          image,
          ...(await this.#whilePending(this.#detect(image, { ...call, signal }))),
        };
      } catch (error) {
        if (!(error instanceof HalfboxError) || signal.aborted) throw error;
        return { index, image, error };
      }
    };
    // A tiled image keeps the network busy by itself, and is large.
    yield* mapInOrder(source, call.tiling ? 1 : windowOf(loaded), attempt, call.signal);
  }

  #checkOpen(): void {
    if (this.#closing)
      throw new HalfboxError('CLOSED', 'The detector is closed. Create a new one.');
  }

  async #whilePending(detection: Promise<DetectResult>): Promise<DetectResult> {
    this.#pending.add(detection);
    try {
      return await detection;
    } finally {
      this.#pending.delete(detection);
    }
  }

  async #detect(image: ImageSource, call: Call, ahead = 0): Promise<DetectResult> {
    const start = performance.now();
    const { chosen, tiling, signal } = call;
    const supply = isRawImage(image) ? this.#takeFrame(image) : this.#takeFile(image, call);
    const loaded = await unlessAborted(this.#loading, signal);
    this.#checkRoom(ahead);
    const { runner } = loaded;
    const selection = resolveSelection(runner.plan, loaded.selection, chosen);

    return supply(loaded, async (pixels, decode) => {
      const job = { pixels, selection };
      const { detections, milliseconds: inference } = await (tiling
        ? detectInTiles(runner, job, tiling, { ...loaded.chosen, ...chosen }, signal)
        : runner.run(job, signal));
      const total = performance.now() - start;
      const queue = Math.max(0, total - decode - inference);
      return { detections, ...pixels.original, timings: { queue, decode, inference, total } };
    });
  }

  #takeFrame(image: RawImage): Supply {
    const pixels = toPixels(image);
    const original = { width: pixels.width, height: pixels.height };
    checkPixelCount('the raw image', original, this.#settings.maxPixels);
    const data = this.#frames.copy(pixels.data);
    return (_, run) =>
      run({ ...pixels, data, original }, 0).finally(() => this.#frames.giveBack(data));
  }

  #takeFile(image: unknown, { tiling, signal }: Call): Supply {
    const file = takeFile(image, signal);
    if (!this.#isLoaded) warmUpDecoder();
    const { maxPixels, fullDecode } = this.#settings;
    return (loaded, run) => {
      const places = (this.#holdingFiles ??= new Semaphore(windowOf(loaded)));
      const shrinkFor = fullDecode || tiling ? undefined : loaded.runner.plan.geometry;
      const options = { maxPixels, shrinkFor };
      return withImageResult('decode', file, options, { signal, places }, (decoded) =>
        run(decoded, decoded.milliseconds),
      );
    };
  }

  /** Lets the calls already made finish, then frees the model. It can be called again. */
  close(): Promise<void> {
    return (this.#closing ??= this.#close());
  }

  async #close(): Promise<void> {
    await Promise.allSettled(this.#pending);
    this.#stopDownload.abort();
    this.#frames.clear();
    const loaded = await this.#loading.catch(() => undefined);
    await loaded?.runner.release();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }
}
