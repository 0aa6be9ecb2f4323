// Keeps a live source going, and keeps its delay bounded.
import { setTimeout } from 'node:timers/promises';
import { HalfboxError } from '../base/errors';
import { decode, lost, type RawFrame, type Run } from './decode';
import type { Reading } from './read-arguments';

/** In seconds. The wait doubles, and starts again after a connection that lasted the longest one. */
const [FIRST_WAIT, LONGEST_WAIT] = [0.25, 8];

const now = (): number => performance.now() / 1000;

/**
 * Times start at 0, never go back, and count an outage at its true length. A source that has never
 * given a frame is not tried again, as its address or password is most likely wrong. Without
 * `onReconnect`, none is.
 */
export async function* followLive(
  reading: Reading,
  run: Run,
  onReconnect: ((error: HalfboxError, seconds: number) => void) | undefined,
): AsyncGenerator<RawFrame, void> {
  let last: { time: number; arrival: number } | undefined;
  for (let wait = FIRST_WAIT; ; wait = Math.min(2 * wait, LONGEST_WAIT)) {
    let [offset, isRecording, connected] = [NaN, false, NaN];
    try {
      for await (const frame of decode(reading, run)) {
        const arrival = now();
        if (!(frame.time + offset >= (last?.time ?? 0)))
          offset = (last ? last.time + arrival - last.arrival : 0) - frame.time;
        last = { time: frame.time + offset, arrival };
        yield { ...frame, time: Math.round(1e6 * last.time) / 1e6 };
        connected ||= arrival;
        isRecording = frame.expectedFrames > 0;
      }
      if (isRecording || !onReconnect) return;
      throw lost(reading.source, 'it ended.');
    } catch (error) {
      const mayReturn = error instanceof HalfboxError && /VIDEO/.test(error.code);
      if (!mayReturn || !last || !onReconnect) throw error;
      if (last.arrival - connected >= LONGEST_WAIT) wait = FIRST_WAIT;
      onReconnect(error, wait);
    }
    await setTimeout(1000 * wait, undefined, { signal: run.signal });
  }
}

/** A network gives frames in bursts, of which a reader that keeps up should lose none. */
const [FRESH_SECONDS, MOST_WAITING] = [0.03, 8];

/** Reads on by itself. Of the frames that have waited, it gives the newest, and counts the rest. */
export async function* newest<Frame>(
  frames: AsyncIterable<Frame>,
): AsyncGenerator<Frame & { dropped: number }, void> {
  const waiting: { frame: Frame; arrival: number }[] = [];
  let [dropped, isOver] = [0, false];
  let wake = (): void => undefined;
  function dropStale(): void {
    const isStale = (): boolean => now() - waiting[0]!.arrival > FRESH_SECONDS;
    for (; waiting.length > MOST_WAITING || (waiting.length > 1 && isStale()); dropped++)
      waiting.shift();
  }
  async function read(): Promise<void> {
    for await (const frame of frames) {
      waiting.push({ frame, arrival: now() });
      dropStale();
      wake();
    }
  }
  const reading = read().finally(() => {
    isOver = true;
    wake();
  });
  reading.catch(() => undefined);
  while (waiting.length > 0 || !isOver) {
    dropStale();
    const [next, skipped] = [waiting.shift(), dropped];
    dropped = 0;
    if (next) yield { ...next.frame, dropped: skipped };
    else await new Promise<void>((resolve) => (wake = resolve));
  }
  await reading;
}
