// Runs a probe on images, one at a time, and keeps only their statistics.
import { HalfboxError } from '../base/errors';
import { inTurns } from '../base/in-turns';
import { mapInOrder } from '../base/map-in-order';
import { Semaphore } from '../base/semaphore';
import type { ImageSource, Quantized } from '../base/types';
import { counted } from '../base/words';
import { withImageResult } from '../image/client';
import { takeFile } from '../image/decode';
import { checkPixelCount, type Decoded, isRawImage, toPixels } from '../image/pixels';
import type { Probe } from '../loader/jobs';
import { Observer, type Statistics } from '../quantise/statistics';
import { Session } from '../runtime/session';
import { LOG_ONLY_FATAL, toSessionSetup } from '../runtime/settings';
import { toFeeds } from '../serve/feeds';
import type { Settings } from './options';

export const FEWEST_IMAGES = 8;

/** These concern one image, and the others can go on. */
const IMAGE_FAULTS = ['FILE_NOT_FOUND', 'FILE_UNREADABLE', 'IMAGE_TOO_LARGE', 'INVALID_IMAGE'];

export type Images = Iterable<ImageSource> | AsyncIterable<ImageSource>;

export interface Calibration extends Pick<Quantized, 'images' | 'skipped'> {
  statistics: Statistics;
}

interface Control {
  signal: AbortSignal | undefined;
  onImage(done: number): void;
}

function checkEnough(images: number, skipped: Quantized['skipped']): void {
  if (images >= FEWEST_IMAGES) return;
  const fault = skipped[0] ? ` The first fault: ${skipped[0].error.message}` : '';
  if (images === 0 && skipped[0]) {
    const message = `None of the ${counted(skipped.length, 'image')} for calibration can be read.`;
    throw new HalfboxError('INVALID_IMAGE', message + fault, { cause: skipped[0].error });
  }
  throw new HalfboxError(
    'TOO_FEW_IMAGES',
    `Calibration needs at least ${FEWEST_IMAGES} readable images, and got ${images}. Give 32 or more, like those that the model will see.${fault}`,
  );
}

async function readPixels(
  image: ImageSource,
  { plan }: Probe,
  { maxPixels, fullDecode }: Settings,
  signal: AbortSignal,
): Promise<Decoded> {
  if (!isRawImage(image)) {
    const options = { maxPixels, shrinkFor: fullDecode ? undefined : plan.geometry };
    const turn = { signal, places: new Semaphore(1) };
    return withImageResult('decode', takeFile(image, signal), options, turn, (pixels) => pixels);
  }
  const pixels = toPixels(image);
  const original = { width: pixels.width, height: pixels.height };
  checkPixelCount('the raw image', original, maxPixels);
  // A run borrows its pixels, so they must be ours.
  return { ...pixels, data: new Uint8Array(pixels.data), original };
}

export async function calibrate(
  probe: Probe,
  images: Images,
  settings: Settings,
  control: Control,
): Promise<Calibration> {
  const { plan, taps } = probe;
  const observers = taps.map((tap) => new Observer(tap));
  const fetches = taps.map(({ output }) => output);
  const options = {
    intraOpNumThreads: settings.threads,
    logSeverityLevel: LOG_ONLY_FATAL,
  } as const;
  const session = await Session.load(probe, toSessionSetup(options, 'detector'));

  const skipped: Quantized['skipped'] = [];
  const observe = async (image: ImageSource, index: number, signal: AbortSignal): Promise<void> => {
    try {
      const pixels = await readPixels(image, probe, settings, signal);
      const feeds = toFeeds(plan, [{ pixels, selection: plan.defaults }]);
      const { outputs } = await session.run(feeds, fetches, undefined, signal);
      await inTurns(outputs.entries(), signal, ([i, { data, dims }]) =>
        observers[i]!.add(new Float32Array(data as ArrayBuffer), dims),
      );
    } catch (error) {
      if (!(error instanceof HalfboxError && IMAGE_FAULTS.includes(error.code))) throw error;
      skipped.push({ index, error });
    }
  };

  let done = 0;
  try {
    const turns = mapInOrder(images, 1, observe, control.signal);
    // eslint-disable-next-line @typescript-eslint/no-unused-vars -- a turn has no result
    for await (const _ of turns) control.onImage(++done);
  } finally {
    await session.release();
  }
  checkEnough(done - skipped.length, skipped);
  const statistics = new Map(observers.map((each) => [each.tap.name, each.observed()]));
  return { statistics, images: done - skipped.length, skipped };
}
