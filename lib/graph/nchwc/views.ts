// Nodes that only pass on, cast, join or split channels, which seldom copies anything.
import { attribute, type Node } from '../../onnx/ir';
import { Evaluator } from '../symbolic/evaluator';
import { attempt, shapeOnly, valuesOf } from '../symbolic/lazy-tensor';
import type { BlockedGraph } from './blocked-graph';
import {
  channelsOf,
  type Features,
  holdsBytes,
  MOST_SEGMENTS,
  range,
  sliceChannels,
  tensorsOf,
} from './features';
import { ruleFor, ruleIn } from './rule';

const isChannelAxis = (axis: number | undefined): boolean => axis === 1 || axis === -3;

/** The values of all inputs but the first. PyTorch computes a chunk's bounds from that one's shape. */
function settingsOf(graph: BlockedGraph, node: Node, input: Features): number[][] | undefined {
  const shape = shapeOnly([NaN, channelsOf(input), NaN, NaN]);
  const evaluator = new Evaluator(new Map([[node.inputs[0]!, shape]]));
  return attempt(() =>
    node.inputs.slice(1).map((name) => valuesOf(evaluator.value(graph.scope, name))),
  );
}

/** A cut inside a block takes a copy. */
function cut(
  graph: BlockedGraph,
  name: string | undefined,
  input: Features,
  start: number,
  end: number,
): Features | undefined {
  const last = Math.min(end, channelsOf(input));
  if (start >= last) return undefined;
  if (holdsBytes(input)) return sliceChannels(input, start, last);
  // After a shuffle, that copy can be the only one.
  const { source = input, channels = range(0, last) } = graph.shuffled.get(name) ?? {};
  return sliceChannels(input, start, last) ?? graph.gather(source, channels.slice(start, last));
}

export const identity = ruleIn(['Identity'], (_, __, input) => [input]);

export const cast = ruleFor(['Cast'], ({ flow, builder }, node, input) => {
  const [from, to] = [flow.type(node.inputs[0]), flow.type(node.outputs[0])!];
  if (from === to) return [input];
  const casts = new Map(
    [...new Set(tensorsOf(input))].map((name) => [name, builder.cast(name, to)]),
  );
  const segments = input.segments.map((each) => ({ ...each, tensor: casts.get(each.tensor)! }));
  return [{ ...input, segments }];
});

export const concat = ruleIn(['Concat'], (graph, node, input) => {
  const all = node.inputs.flatMap(
    (name) => (holdsBytes(input) ? graph.bytes : graph.features).get(name) ?? [],
  );
  const segments = all.flatMap((features) => features.segments);
  const fits =
    all.length === node.inputs.length &&
    isChannelAxis(attribute(node, 'axis', 'int')) &&
    segments.length <= MOST_SEGMENTS;
  // Either would do, since the two must agree, and the one that is better known saves more.
  const { extent } = all.find((each) => each.extent.sides) ?? input;
  return fits ? [{ segments, extent }] : undefined;
});

export const slice = ruleIn(['Slice'], (graph, node, input) => {
  const [[start = -1, ...more] = [], [end = -1] = [], [axis] = [], [step = 1] = []] =
    settingsOf(graph, node, input) ?? [];
  const fits = isChannelAxis(axis) && step === 1 && more.length === 0 && start >= 0 && end >= 0;
  return fits ? [cut(graph, node.inputs[0], input, start, end)] : undefined;
});

export const split = ruleIn(['Split'], (graph, node, input) => {
  const settings = settingsOf(graph, node, input);
  const equal = node.outputs.map(() => channelsOf(input) / node.outputs.length);
  const sizes = attribute(node, 'split', 'ints') ?? settings?.[0] ?? equal;
  const fits =
    settings &&
    isChannelAxis(attribute(node, 'axis', 'int')) &&
    sizes.every(Number.isInteger) &&
    sizes.reduce((sum, size) => sum + size, 0) === channelsOf(input);
  let end = 0;
  return fits
    ? sizes.map((size) => cut(graph, node.inputs[0], input, end, (end += size)))
    : undefined;
});
