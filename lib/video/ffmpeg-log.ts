import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import type { Size } from '../base/types';

export interface FrameHeader extends Size {
  /** In seconds. */
  time: number;
}

/** Not anchored, since another of ffmpeg's threads may have begun the line. */
const FRAME = /n: *\d+ pts: *(\S+) pts_time:.* s:(\d+)x(\d+) /;
const FILTER_START = /^\[Parsed_showinfo_\d+ @ /;

/** The muxer objects to two frames on one tick, but writes both. */
const HARMLESS = /non monotonically increasing dts to muxer/;

/** What ffmpeg says beside the frames: their sizes and times, the source's length, and any error. */
export class FfmpegLog {
  firstError: string | undefined;
  /** The demuxer's name, once the source is open. */
  format: string | undefined;
  /** The length and the frames a second, or NaN where the source does not say. */
  seconds = NaN;
  rate = NaN;
  readonly #frames: FrameHeader[] = [];
  /** Until then it describes the file, whose name and titles could look like anything. */
  #isFiltering = false;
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
    if ((level === 'error' || level === 'fatal') && !HARMLESS.test(text)) this.firstError ??= text;
    const [, hours, minutes, seconds] = /^ {2}Duration: (\d+):(\d+):([\d.]+)/.exec(text) ?? [];
    if (seconds) this.seconds = Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds);
    this.format ??= /^Input #0, (\S+), from /.exec(text)?.[1];
    this.rate ||= Number(/^ +Stream .* Video: .* ([\d.]+) fps/.exec(text)?.[1]);
    this.#isFiltering ||= FILTER_START.test(line);
    const [, microseconds, width, height] = (this.#isFiltering && FRAME.exec(line)) || [];
    if (microseconds) {
      const time = Number(microseconds) / 1e6;
      this.#frames.push({ width: Number(width), height: Number(height), time });
    }
    this.#wake();
  }

  /** It is logged before its frame is written, but comes through another pipe. */
  async nextFrame(): Promise<FrameHeader | undefined> {
    while (this.#frames.length === 0 && !this.#isOver)
      await new Promise<void>((resolve) => (this.#wake = resolve));
    return this.#frames.shift();
  }
}
