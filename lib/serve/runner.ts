import { onAbort, throwIfAborted } from '../base/abort';
import type { Detection } from '../base/types';
import type { DetectorPlan } from '../compile/plan';
import { place } from '../geometry/placement';
import { isOverflow } from '../runtime/overflow';
import type { Session } from '../runtime/session';
import { fetchesOf, type Job, toDetections, toFeeds } from './feeds';

export interface Found {
  detections: Detection[];
  /** Its share of the run. */
  milliseconds: number;
}

export interface Engine {
  session: Session;
  plan: DetectorPlan;
}

/** Reads one image's detections, which may fail where the others of its batch do not. */
type Read = () => Found;

interface Waiting {
  job: Job;
  signal: AbortSignal | undefined;
  resolve(found: Found | Promise<Found>): void;
}

/** Runs jobs in the order of their coming. Those that wait together share a batch. */
export class Runner {
  /** How many images can be in the network at once. */
  readonly capacity: number;
  readonly #waiting = new Set<Waiting>();
  readonly #loadInFp32: (() => Promise<Engine>) | undefined;
  #inFp32: Promise<Engine> | undefined;
  #free: number;

  /** `loadInFp32` gives the same model for all runs after one that overflowed fp16. */
  constructor(
    readonly session: Session,
    readonly plan: DetectorPlan,
    concurrency: number,
    loadInFp32?: () => Promise<Engine>,
  ) {
    this.#loadInFp32 = loadInFp32;
    this.#free = concurrency;
    this.capacity = concurrency * plan.batchItems.length;
  }

  /** An aborted job leaves the queue at once, and a run only when its pixels are no longer read. */
  async run(job: Job, signal?: AbortSignal): Promise<Found> {
    throwIfAborted(signal);
    let waiting!: Waiting;
    const result = new Promise<Found>((resolve) => (waiting = { job, signal, resolve }));
    const stopListening = onAbort(signal, () => {
      if (this.#waiting.delete(waiting)) waiting.resolve({ detections: [], milliseconds: 0 });
    });
    this.#waiting.add(waiting);
    // Jobs that come in this turn of the event loop may yet fill the batch.
    if (this.#waiting.size < this.plan.batchItems.length) setImmediate(() => this.#startRuns());
    else this.#startRuns();
    return result.finally(() => {
      stopListening();
      throwIfAborted(signal);
    });
  }

  async release(): Promise<void> {
    await this.session.release();
    await (await this.#inFp32?.catch(() => undefined))?.session.release();
  }

  #startRuns(): void {
    while (this.#free > 0 && this.#waiting.size > 0) {
      const batch = this.#takeBatch();
      this.#free--;
      const results = this.#runBatch(batch).finally(() => {
        this.#free++;
        this.#startRuns();
      });
      batch.forEach((waiting, i) => waiting.resolve(results.then((all) => all[i]!())));
    }
  }

  #takeBatch(): Waiting[] {
    const inputSizeOf = ({ job: { pixels } }: Waiting): string => {
      const { width, height } = place(pixels.original, this.plan.geometry, pixels).networkInput;
      return `${width} ${height}`;
    };
    const batch: Waiting[] = [];
    for (const waiting of this.#waiting) {
      if (batch[0] && inputSizeOf(waiting) !== inputSizeOf(batch[0])) continue;
      this.#waiting.delete(waiting);
      if (batch.push(waiting) === this.plan.batchItems.length) break;
    }
    return batch;
  }

  async #runBatch(batch: readonly Waiting[]): Promise<Read[]> {
    try {
      return await this.#runOn(this.#inFp32 ? await this.#inFp32 : this, batch);
    } catch (error) {
      if (!this.#loadInFp32 || !isOverflow(error)) throw error;
      this.#inFp32 ??= this.#loadInFp32();
      // If it cannot be loaded, other images may still fit fp16.
      this.#inFp32.catch(() => (this.#inFp32 = undefined));
      return this.#runOn(await this.#inFp32, batch);
    }
  }

  async #runOn({ session, plan }: Engine, batch: readonly Waiting[]): Promise<Read[]> {
    const abandoned = new AbortController();
    const listeners = batch.map(({ signal }) =>
      onAbort(signal, () => {
        if (batch.every((each) => each.signal?.aborted)) abandoned.abort();
      }),
    );
    try {
      const feeds = toFeeds(
        plan,
        batch.map(({ job }) => job),
      );
      const run = await session.run(feeds, fetchesOf(plan), undefined, abandoned.signal);
      const milliseconds = run.milliseconds / batch.length;
      return batch.map((_, item) => () => ({
        detections: toDetections(plan, run.outputs, item),
        milliseconds,
      }));
    } finally {
      for (const stopListening of listeners) stopListening();
    }
  }
}
