// What goes into the compiled graph, and what comes out.
import type { Detection } from '../base/types';
import { type DetectorPlan, FEED_TYPES, type FeedNames } from '../compile/plan';
import { checkPlacement } from '../geometry/image-limits';
import { place } from '../geometry/placement';
import type { Decoded } from '../image/pixels';
import { DataType } from '../onnx/ir';
import { storedTensor } from '../onnx/stored-tensor';
import type { Feed, Output } from '../runtime/addon';
import { TASKS } from '../tasks/table';
import type { ResolvedSelection } from './selection';

export interface Job {
  /** They are lent to the run. Boxes come back in their `original` size. */
  pixels: Decoded;
  selection: ResolvedSelection;
}

function itemFeeds(plan: DetectorPlan, names: FeedNames, { pixels, selection }: Job): Feed[] {
  const { data, width, height, channels, stride, order, original: image } = pixels;
  const placed = place(image, plan.geometry, pixels);
  checkPlacement(pixels, placed, plan.geometry);
  const { networkInput, top, left } = placed;
  // To Detect, no classes means all of them. A maxDetections that the graph hides is NaN.
  const limit = selection.classIds?.length === 0 ? 0 : selection.maxDetections;
  const values: Record<Exclude<keyof FeedNames, 'pixels' | 'extent'>, number[]> = {
    format: [height, width, channels, stride, Number(order !== plan.geometry.preprocessing.order)],
    placement: [networkInput.height, networkInput.width, top, left, placed.height, placed.width],
    scoreThreshold: [selection.scoreThreshold],
    iouThreshold: [selection.iouThreshold],
    maxDetections: [Number.isNaN(limit) ? Number.MAX_SAFE_INTEGER : limit],
    modes: [Number(selection.multiLabel), Number(selection.classAgnostic)],
    classes: selection.classIds ?? [],
    mapping: placed.mapping,
    clip: [image.height, image.width],
  };
  const settings = Object.entries(values).map(([key, numbers]): Feed => {
    const { type, rank } = FEED_TYPES[key as keyof FeedNames];
    const dims = rank === 0 ? [] : [numbers.length];
    const name = names[key as keyof FeedNames];
    return { name, type, dims, data: storedTensor(type, dims, numbers).bytes! };
  });
  return [
    { name: names.pixels, type: DataType.uint8, dims: [data.length], data, lent: true },
    {
      name: names.extent,
      type: DataType.uint8,
      dims: [networkInput.height, networkInput.width, 0],
      data: new Uint8Array(),
    },
    ...settings,
  ];
}

/** The jobs must have one size of network input. The first also fills any batch items that are left. */
export function toFeeds(plan: DetectorPlan, jobs: readonly Job[]): Feed[] {
  const filler = { ...jobs[0]!, selection: { ...jobs[0]!.selection, maxDetections: 0 } };
  return plan.batchItems.flatMap(({ feeds }, i) => itemFeeds(plan, feeds, jobs[i] ?? filler));
}

export const fetchesOf = ({ batchItems }: DetectorPlan): string[] =>
  batchItems.flatMap(({ fetches }) => Object.values(fetches));

export function toDetections(plan: DetectorPlan, outputs: Output[], item: number): Detection[] {
  const keys = Object.keys(plan.batchItems[item]!.fetches);
  const own = keys.map(
    (key, i) => [key, outputs[item * keys.length + i]!.data as ArrayBuffer] as const,
  );
  return TASKS[plan.task].read(Object.fromEntries(own), plan);
}
