// The private graph has one set of inputs and outputs, a batch item, for each image of a batch.
import { HalfboxError } from '../base/errors';
import type { Preprocessing } from '../geometry/preprocessing';
import type { Builder } from '../onnx/build';
import type { Graph, Value } from '../onnx/ir';
import type { Head } from '../tasks/head';
import type { Task } from '../tasks/task';
import type { NetworkInput } from './network-input';
import { type BatchItem, FEED_TYPES, type FeedNames, MAX_BATCH_SIZE } from './plan';

const FEEDS = Object.keys(FEED_TYPES) as (keyof FeedNames)[];

export const cannotBatch = (batchSize: number, reason: string): HalfboxError =>
  new HalfboxError(
    'UNSUPPORTED_OPTION',
    `batchSize cannot be ${batchSize}: ${reason}. Leave it out.`,
  );

/** Returns the number of batch items, and fixes a dynamic batch axis at that. */
export function settleBatch(
  input: NetworkInput,
  head: Head,
  { fit }: Preprocessing,
  wanted: number | undefined,
): number {
  const selects = head.kind === 'suppressed' || head.kind === 'detections';
  // A graph that resizes pads a batch to one size, so an image's result would depend on the others.
  if (fit === 'own' || input.batch === undefined || selects) {
    if (wanted && wanted > 1)
      throw cannotBatch(wanted, "the model's own nodes resize or select for one image");
    return 1;
  }
  if (!wanted) return Math.min(input.batch, MAX_BATCH_SIZE);
  if (wanted <= input.batch) return wanted;
  const dims = input.value.dims!;
  if (dims[0] !== undefined)
    throw cannotBatch(wanted, `the model's batch is fixed at ${input.batch}`);
  input.batch = wanted;
  input.value.dims = dims.with(0, wanted);
  return wanted;
}

export function makeBatchItems(builder: Builder, count: number, task: Task): BatchItem[] {
  const named = (keys: string[]): Record<string, string> =>
    Object.fromEntries(keys.map((key) => [key, builder.name(key)]));
  return Array.from({ length: count }, () => ({
    feeds: named(FEEDS) as FeedNames,
    fetches: named(Object.keys(task.outputs)),
  }));
}

export function declareBatchItems(
  graph: Graph,
  batchItems: readonly BatchItem[],
  task: Task,
): void {
  graph.inputs = batchItems.flatMap(({ feeds }) =>
    FEEDS.map((key): Value => {
      const { type, rank } = FEED_TYPES[key];
      return { name: feeds[key], type, dims: Array<undefined>(rank).fill(undefined) };
    }),
  );
  graph.outputs = batchItems.flatMap(({ fetches }) =>
    Object.entries(fetches).map(([key, name]) => ({ name, ...task.outputs[key] })),
  );
}
