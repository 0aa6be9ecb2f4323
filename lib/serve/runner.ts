import { onAbort, throwIfAborted } from '../base/abort';
import type { Detection } from '../base/types';
import type { DetectorPlan } from '../compile/plan';
import { place } from '../geometry/placement';
import type { Session } from '../runtime/session';
import { fetchesOf, type Job, toDetections, toFeeds } from './feeds';

export interface Found {
  detections: Detection[];
  /** Its share of the run. */
  milliseconds: number;
}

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
  #free: number;

  constructor(
    readonly session: Session,
    readonly plan: DetectorPlan,
    concurrency: number,
  ) {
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

  #startRuns(): void {
    while (this.#free > 0 && this.#waiting.size > 0) {
      const batch = this.#takeBatch();
      this.#free--;
      const results = this.#runBatch(batch).finally(() => {
        this.#free++;
        this.#startRuns();
      });
      batch.forEach((waiting, i) => waiting.resolve(results.then((all) => all[i]!)));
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

  async #runBatch(batch: readonly Waiting[]): Promise<Found[]> {
    const { session, plan } = this;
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
      return batch.map((_, item) => ({
        detections: toDetections(plan, run.outputs, item),
        milliseconds,
      }));
    } finally {
      for (const stopListening of listeners) stopListening();
    }
  }
}
