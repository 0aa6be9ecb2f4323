import { Presets, SingleBar } from 'cli-progress';

/** A line on stderr with the rate and the time left. The library draws it on a terminal only. */
export class Progress {
  readonly #bar: SingleBar;
  readonly #start = performance.now();
  #state: Parameters<SingleBar['start']> | undefined;

  constructor(title = '') {
    const format = `${title} {bar} {value}/{total}, {rate} a second, {left} left`.trimStart();
    this.#bar = new SingleBar(
      { format, barsize: 20, clearOnComplete: true, linewrap: true },
      Presets.legacy,
    );
  }

  update(done: number, expected: number): void {
    const total = Math.max(done, expected);
    const rate = (1000 * done) / (performance.now() - this.#start);
    const seconds = Math.ceil((total - done) / rate);
    const left =
      done > 0 ? `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, '0')}` : '?';
    const payload = { rate: rate.toFixed(1), left };
    if (!this.#state) this.#bar.start(total, done, payload);
    this.#state = [total, done, payload];
    this.#bar.setTotal(total);
    this.#bar.update(done, payload);
  }

  /** Takes the line away while something else is printed. */
  aside<T>(print: () => T): T {
    this.#bar.stop();
    const result = print();
    if (this.#state) this.#bar.start(...this.#state);
    return result;
  }

  stop(): void {
    this.#state = undefined;
    this.#bar.stop();
  }
}
