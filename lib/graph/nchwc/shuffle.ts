// ShuffleNet reorders channels by reshaping, transposing and picking. While each of those nodes
// moves whole channels, only their order needs following, and one copy does the work of them all.
import { attribute, elementCount, isStandard, type Node } from '../../onnx/ir';
import { Evaluator } from '../symbolic/evaluator';
import { attempt, variable } from '../symbolic/lazy-tensor';
import type { BlockedGraph, Shuffled } from './blocked-graph';
import { channelsOf, type Features, range } from './features';
import type { Rule } from './rule';

/** The batch and the sides must be known, since a Reshape mixes them with the channels. */
function unshuffled(source: Features | undefined): Shuffled | undefined {
  const { batch, sides } = source?.extent ?? {};
  if (!source || batch !== 1 || !sides || sides.includes(1)) return undefined;
  const count = channelsOf(source);
  return { source, dims: [1, count, ...sides], channels: range(0, count) };
}

/** The axis from which the rest hold one channel, or -1. */
function firstPixelAxis(dims: readonly number[], sides: readonly number[]): number {
  if (dims.slice(-2).join() === sides.join()) return dims.length - 2;
  return dims.at(-1) === elementCount(sides) ? dims.length - 1 : -1;
}

function leavesPixelsAlone(
  { scope }: BlockedGraph,
  node: Node,
  rank: number,
  first: number,
): boolean {
  const isAhead = (axis: number): boolean => (axis + rank) % rank < first;
  if (node.op === 'Reshape') return true;
  if (node.op === 'Slice') return !!scope.numbers(node.inputs[3])?.every(isAhead);
  if (node.op !== 'Transpose') return isAhead(attribute(node, 'axis', 'int') ?? 0);
  return !!attribute(node, 'perm', 'ints')?.every((axis, i) => i < first || axis === i);
}

export const shuffle: Rule = (graph, node) => {
  if (!isStandard(node, 'Reshape', 'Transpose', 'Gather', 'Slice', 'Split')) return undefined;
  const [name = ''] = node.inputs;
  const input = graph.shuffled.get(name) ?? unshuffled(graph.features.get(name));
  const sides = input?.source.extent.sides;
  if (!input || !sides) return undefined;
  if (!leavesPixelsAlone(graph, node, input.dims.length, firstPixelAxis(input.dims, sides)))
    return undefined;

  const pixels = elementCount(sides);
  const byChannel = variable(input.dims, (i) => input.channels[Math.floor(i / pixels)]!);
  const evaluator = new Evaluator(new Map([...graph.shapes(), [name, byChannel]]));
  const results = node.outputs.map((output) =>
    attempt((): Shuffled | undefined => {
      const moved = evaluator.value(graph.scope, output);
      const { dims } = moved;
      const count = elementCount(dims) / pixels;
      if (firstPixelAxis(dims, sides) < 0 || !(count > 0)) return undefined;
      return { ...input, dims, channels: range(0, count).map((i) => moved.at(i * pixels)) };
    }),
  );
  results.forEach((result, i) => result && graph.shuffled.set(node.outputs[i], result));
  const isFeatures = (result: Shuffled | undefined): result is Shuffled =>
    result?.dims.join() === [1, result?.channels.length, ...sides].join();
  if (!results.every(isFeatures)) return undefined;
  return results.map(({ source, channels }, i) => [
    node.outputs[i]!,
    graph.gather(source, channels),
  ]);
};
