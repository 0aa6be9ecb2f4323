// The private graph has one set of inputs and outputs, a slot, for each picture of a batch.
import { HalfboxError } from '../base/errors';
import type { Recipe } from '../geometry/preprocessing';
import type { Builder } from '../onnx/build';
import { DataType, type Graph, type Value } from '../onnx/ir';
import type { Head } from '../tasks/head';
import type { NetworkInput } from './network-input';
import { FEED_TYPES, type FeedNames, MOST_SLOTS, type Slot } from './plan';

const { float32, int64 } = DataType;
const FEEDS = Object.keys(FEED_TYPES) as (keyof FeedNames)[];

export const cannotBatch = (batchSize: number, reason: string): HalfboxError =>
  new HalfboxError(
    'UNSUPPORTED_OPTION',
    `batchSize cannot be ${batchSize}: ${reason}. Leave it out.`,
  );

/** Returns the number of slots, and fixes an open batch axis at that. */
export function settleBatch(
  input: NetworkInput,
  head: Head,
  { fit }: Recipe,
  wanted: number | undefined,
): number {
  // A graph that resizes pads a batch to one canvas, so a picture's result would depend on its partners.
  if (fit === 'own' || input.batch === undefined || head.kind === 'suppressed') {
    if (wanted && wanted > 1)
      throw cannotBatch(wanted, "the model's own nodes resize or select for one picture");
    return 1;
  }
  if (!wanted) return Math.min(input.batch, MOST_SLOTS);
  if (wanted <= input.batch) return wanted;
  const dims = input.value.dims!;
  if (dims[0] !== undefined)
    throw cannotBatch(wanted, `the model's batch is fixed at ${input.batch}`);
  input.batch = wanted;
  input.value.dims = dims.with(0, wanted);
  return wanted;
}

export function makeSlots(builder: Builder, count: number): Slot[] {
  return Array.from({ length: count }, () => ({
    feeds: Object.fromEntries(FEEDS.map((key) => [key, builder.name(key)])) as FeedNames,
    fetches: [builder.name('class_ids'), builder.name('scores'), builder.name('boxes')],
  }));
}

export function declareSlots(graph: Graph, slots: readonly Slot[]): void {
  graph.inputs = slots.flatMap(({ feeds }) =>
    FEEDS.map((key): Value => {
      const { type, rank } = FEED_TYPES[key];
      return { name: feeds[key], type, dims: Array<undefined>(rank).fill(undefined) };
    }),
  );
  graph.outputs = slots.flatMap(({ fetches: [classIds, scores, boxes] }) => [
    { name: classIds, type: int64, dims: [undefined] },
    { name: scores, type: float32, dims: [undefined] },
    { name: boxes, type: float32, dims: [undefined, 4] },
  ]);
}
