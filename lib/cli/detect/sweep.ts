// Takes a detector through images and videos, in order.
import type { Detector } from '../../api/detector';
import { throwIfAborted } from '../../base/abort';
import { HalfboxError } from '../../base/errors';
import type { DetectOutcome, ImageSource } from '../../base/types';
import { isVideo } from '../../image/find-images';
import { readVideo } from '../../video/frames';
import { type Entry, failed, type Found } from './entry';
import { type Inputs, STDIN } from './inputs';

export interface Step {
  entry: Entry;
  /** The index of its file among the inputs. */
  input: number;
  image?: ImageSource;
  /** Of all images and frames, as far as that is known by now. */
  expected: number;
}

type Options = { signal: AbortSignal; maxPixels: number };

function toEntry(place: Pick<Found, 'file' | 'frame' | 'time'>, outcome: DetectOutcome): Entry {
  if (outcome.error) return failed(place.file, outcome.error);
  const { detections, width, height, timings } = outcome;
  return { ...place, detections, width, height, timings };
}

export async function* sweep(
  detector: Detector,
  { files, piped }: Inputs,
  options: Options,
): AsyncGenerator<Step> {
  let expected = files.length;

  async function* throughVideo(input: number): AsyncGenerator<Step> {
    const [file, others] = [files[input]!, expected - 1];
    let frames = 0;
    try {
      for await (const outcome of detector.detectMany(
        readVideo(file, options.maxPixels, options.signal),
        { signal: options.signal },
      )) {
        const { image, index: frame } = outcome;
        expected = others + Math.max(++frames, image.expectedFrames || 0);
        yield {
          entry: toEntry({ file, frame, time: image.time }, outcome),
          input,
          image,
          expected,
        };
      }
    } catch (error) {
      throwIfAborted(options.signal);
      if (!(error instanceof HalfboxError)) throw error;
      yield { entry: failed(file, error), input, expected: others + ++frames };
    }
    expected = others + frames;
  }

  for (let start = 0, end: number; start < files.length; start = end + 1) {
    for (end = start; end < files.length && !isVideo(files[end]!);) end++;
    const images = files.slice(start, end).map((file) => (file === STDIN && piped) || file);
    for await (const outcome of detector.detectMany(images, { signal: options.signal })) {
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
