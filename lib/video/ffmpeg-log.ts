import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';

/** What ffmpeg says beside the frames: their times, about how many there are, and any error. */
export class FfmpegLog {
  firstError: string | undefined;
  #seconds = NaN;
  #rate = NaN;
  readonly #times: number[] = [];
  #isOver = false;
  #wake = (): void => undefined;

  constructor(stderr: Readable) {
    createInterface({ input: stderr })
      .on('line', (line) => this.#read(line))
      .on('close', () => {
        this.#isOver = true;
        this.#wake();
      });
  }

  #read(line: string): void {
    const [, level, text = ''] = /^(?:\[[^\]]* @ [^\]]*\] )*\[(\w+)\] (.*)/.exec(line) ?? [];
    if (level === 'error' || level === 'fatal') this.firstError ??= text;
    const [, hours, minutes, seconds] = /^ {2}Duration: (\d+):(\d+):([\d.]+)/.exec(text) ?? [];
    if (seconds) this.#seconds = Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds);
    this.#rate ||= Number(/^ +Stream .* Video: .* ([\d.]+) fps/.exec(text)?.[1]);
    const time = /^n: *\d+ pts: *\S+ pts_time:(\S+)/.exec(text)?.[1];
    if (time) this.#times.push(Number(time));
    this.#wake();
  }

  /** NaN where the file does not say. */
  get expectedFrames(): number {
    return Math.round(this.#seconds * this.#rate);
  }

  /** It is logged before its frame is written, but comes through another pipe. */
  async nextTime(): Promise<number> {
    while (this.#times.length === 0 && !this.#isOver)
      await new Promise<void>((resolve) => (this.#wake = resolve));
    return this.#times.shift() ?? NaN;
  }
}
