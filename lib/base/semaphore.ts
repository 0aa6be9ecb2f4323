import { throwIfAborted, unlessAborted } from './abort';

/** Lets a fixed number of jobs run at once, and the others in the order of their coming. */
export class Semaphore {
  #free: number;
  readonly #waiting = new Set<() => void>();
  readonly #lanes = new Map<string, Semaphore>();

  constructor(private readonly places: number) {
    this.#free = places;
  }

  /** As many places again for each name, so that one kind of job cannot crowd out another. */
  lane(name: string): Semaphore {
    if (!this.#lanes.has(name)) this.#lanes.set(name, new Semaphore(this.places));
    return this.#lanes.get(name)!;
  }

  /** A job that is aborted while it waits leaves at once. */
  async use<T>(signal: AbortSignal | undefined, work: () => Promise<T>): Promise<T> {
    throwIfAborted(signal);
    let admit!: () => void;
    const turn = new Promise<void>((resolve) => (admit = resolve));
    this.#waiting.add(admit);
    this.#admitWaiting();
    try {
      if (this.#waiting.has(admit)) await unlessAborted(turn, signal);
      return await work();
    } finally {
      if (!this.#waiting.delete(admit)) this.#free++;
      this.#admitWaiting();
    }
  }

  #admitWaiting(): void {
    for (const admit of this.#waiting) {
      if (this.#free === 0) return;
      this.#free--;
      this.#waiting.delete(admit);
      admit();
    }
  }
}
