import { mapInOrder } from '../base/map-in-order';
import type { Box, SelectionOptions } from '../base/types';
import { checkMaskBytes } from '../geometry/masks';
import { networkScale } from '../geometry/placement';
import { layTiles, type Tiling } from '../geometry/tiles';
import type { Decoded } from '../image/pixels';
import { NO_LIMIT } from '../tasks/selection';
import { TASKS } from '../tasks/table';
import type { Job } from './feeds';
import { merge, type View } from './merge-tiles';
import type { Found, Runner } from './runner';

/** A view's score may lie this far under the threshold, and still count towards an object's mean. */
const VOTING_SHARE = 0.4;
/** Boxes of one object differ more between views than within one. */
const HIGHEST_DEFAULT_IOU = 0.6;

/** Shares the image's memory. */
function crop(pixels: Decoded, { x1, y1, x2, y2 }: Box): Decoded {
  const { stride, channels } = pixels;
  const data = pixels.data.subarray(y1 * stride + x1 * channels, (y2 - 1) * stride + x2 * channels);
  const size = { width: x2 - x1, height: y2 - y1 };
  return { ...pixels, data, ...size, original: size };
}

/** `given` holds the options that the user set. A default limit is for one view, and theirs for all. */
export async function detectInTiles(
  runner: Runner,
  { pixels, selection }: Job,
  tiling: Tiling,
  given: SelectionOptions,
  signal: AbortSignal | undefined,
): Promise<Found> {
  const { geometry } = runner.plan;
  const task = TASKS[runner.plan.task];
  const regions = layTiles(pixels, geometry.inputSize, tiling);
  if (regions.length === 1) return runner.run({ pixels, selection }, signal);

  const scoreThreshold = VOTING_SHARE * selection.scoreThreshold;
  // A lower limit would change the votes, and the result would no longer be the best of the whole.
  const usual = runner.plan.defaults.maxDetections;
  const maxDetections = selection.maxDetections > usual ? NO_LIMIT : usual;
  let [milliseconds, maskBytes] = [0, 0];
  const look = async (region: Box, _: number, stop: AbortSignal): Promise<View> => {
    const found = await runner.run(
      { pixels: crop(pixels, region), selection: { ...selection, scoreThreshold, maxDetections } },
      stop,
    );
    milliseconds += found.milliseconds;
    for (const { mask } of found.detections) maskBytes += mask?.data.length ?? 0;
    checkMaskBytes(maskBytes);
    const detections = found.detections.map((each) => task.shift(each, region.x1, region.y1));
    return { region, detections };
  };
  const image = { x1: 0, y1: 0, x2: pixels.width, y2: pixels.height };
  const views: View[] = [];
  // Few wait at a time, so that other calls get their turns in between.
  for await (const view of mapInOrder([image, ...regions], 2 * runner.capacity, look, signal))
    views.push(view);

  const mergeStart = performance.now();
  // A threshold that the graph hides is NaN.
  const merged = await merge(views.slice(1), views[0]!, {
    scoreThreshold: selection.scoreThreshold || 0,
    iouThreshold: given.iouThreshold ?? Math.min(selection.iouThreshold || 1, HIGHEST_DEFAULT_IOU),
    classAgnostic: selection.classAgnostic,
    task,
    wholeScale: networkScale(pixels, geometry),
    signal,
  });
  milliseconds += performance.now() - mergeStart;
  return { detections: merged.slice(0, given.maxDetections), milliseconds };
}
