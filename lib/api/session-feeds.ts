import type { Feed } from '../runtime/addon';
import { canLend, LEAST_LENT_BYTES } from '../runtime/lending';
import { FramePool } from '../serve/frame-pool';

/** Makes a caller's feeds safe to read on another thread, by borrowing or by copying them. */
export class SessionFeeds {
  readonly #pool = new FramePool();

  constructor(readonly borrows: boolean) {}

  /** Has made its copies by the time it returns its promise. */
  async use<Result>(given: Feed[], run: (feeds: Feed[]) => Promise<Result>): Promise<Result> {
    const pooled: Uint8Array[] = [];
    const secure = (data: Feed['data']): Pick<Feed, 'data' | 'lent'> => {
      if (!(data instanceof Uint8Array) || data.length < LEAST_LENT_BYTES)
        return { data: data.slice() };
      if (this.borrows && canLend(data)) return { data, lent: true };
      pooled.push(this.#pool.copy(data));
      return { data: pooled.at(-1)!, lent: true };
    };
    try {
      return await run(
        given.map((feed) => ({ ...feed, dims: [...feed.dims], ...secure(feed.data) })),
      );
    } finally {
      for (const copy of pooled) this.#pool.giveBack(copy);
    }
  }

  clear(): void {
    this.#pool.clear();
  }
}
