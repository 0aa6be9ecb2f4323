// Takes a detector through images and videos, in order.
import type { Detector } from '../../api/detector';
import { throwIfAborted } from '../../base/abort';
import { HalfboxError } from '../../base/errors';
import type { DetectOutcome, ImageSource, ReadVideoOptions } from '../../base/types';
import { readFrames } from '../../video/frames';
import { type Entry, failed, type Found, type Summary } from './entry';
import type { Scene } from './follower';
import { type Inputs, isVideoInput, STDIN } from './inputs';

export interface Step {
  entry: Entry;
  /** The index of its file among the inputs. */
  input: number;
  image?: ImageSource;
  /** Of all images and frames, as far as that is known by now. */
  expected: number;
  /** What to draw, where that is more than the entry's detections. */
  scene?: Scene;
  /** The counts up to this frame, for a reader that has to stop here. */
  summarySoFar?: () => Summary;
}

export interface SummaryStep {
  summary: Summary;
}

interface Options {
  signal: AbortSignal;
  reading: ReadVideoOptions;
  /** For the frames of videos, in place of the detector's own. */
  scoreThreshold?: number;
}

function toEntry(
  place: Pick<Found, 'file' | 'frame' | 'time' | 'dropped'>,
  outcome: DetectOutcome,
): Entry {
  if (outcome.error) return failed(place.file, outcome.error);
  const { detections, width, height, timings } = outcome;
  return { ...place, detections, width, height, timings };
}

export async function* sweep(
  detector: Detector,
  { files, locations, piped }: Inputs,
  { signal, reading, scoreThreshold }: Options,
): AsyncGenerator<Step> {
  let expected = files.length;

  async function* throughVideo(input: number): AsyncGenerator<Step> {
    const [file, others] = [files[input]!, expected - 1];
    let [frames, length] = [0, NaN];
    const onLength = (known: number): void => void (length = known);
    const video = readFrames(locations[input]!, () => ({ ...reading, signal, onLength }));
    try {
      for await (const outcome of detector.detectMany(video, { signal, scoreThreshold })) {
        const { image } = outcome;
        const { index: frame, time, dropped } = image;
        expected = others + Math.max(++frames, length || 0);
        yield {
          entry: toEntry({ file, frame, time, dropped: dropped || undefined }, outcome),
          input,
          image,
          expected,
        };
      }
    } catch (error) {
      throwIfAborted(signal);
      if (!(error instanceof HalfboxError)) throw error;
      yield { entry: failed(file, error), input, expected: others + ++frames };
    }
    expected = others + frames;
  }

  for (let start = 0, end: number; start < files.length; start = end + 1) {
    for (end = start; end < files.length && !isVideoInput(files[end]!);) end++;
    const images = files.slice(start, end).map((file) => (file === STDIN && piped) || file);
    for await (const outcome of detector.detectMany(images, { signal })) {
      const input = start + outcome.index;
      yield {
        entry: toEntry({ file: files[input]! }, outcome),
        input,
        image: outcome.image,
        expected,
      };
    }
    if (end < files.length) yield* throughVideo(end);
  }
}
