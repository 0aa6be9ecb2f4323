// A pointwise layer runs inside the depthwise layer that is all that reads it, so that the features
// between them never leave the cache.
import { attribute, DataType, elementCount, isOurs, type Model, type Node } from '../../onnx/ir';
import type { Scope } from '../../onnx/scope';
import { flowOf } from '../analysis/flow';
import type { BlockedGraph } from './blocked-graph';

/** Fewer stay in the cache anyway, and threads share two plain layers better than a pair. */
const LEAST_FEATURES = 2 ** 18;

/** A pair reads the first layer's weights again for each row. Layers with more have few pixels. */
const MOST_WEIGHTS = 8192;

const setting = (node: Node, name: string): number | undefined => attribute(node, name, 'int');

const isPlainConv = (node: Node): boolean =>
  isOurs(node, 'BlockedConv') && !node.attributes.has('residual_segments');

const isPointwise = (node: Node): boolean =>
  ['side', 'stride'].every((name) => setting(node, name) === 1) &&
  ['padding', 'end_padding', 'depthwise'].every((name) => setting(node, name) === 0);

function suits(scope: Scope, first: Node, second: Node, pixels: number): boolean {
  const { dims = [] } = scope.constant(first.inputs[0]) ?? {};
  const hasStoredWeights = ({ inputs }: Node): boolean =>
    inputs.slice(0, 2).every((name) => !name || scope.constant(name)?.type === DataType.float32);
  return (
    [first, second].every((node) => isPlainConv(node) && hasStoredWeights(node)) &&
    isPointwise(first) &&
    setting(second, 'depthwise') === 1 &&
    attribute(second, 'segments', 'ints')?.join() === `0,${dims[0]}` &&
    elementCount(dims) <= MOST_WEIGHTS &&
    dims[0]! * pixels >= LEAST_FEATURES
  );
}

/** Of each tensor of blocks in fp32. One of unknown size counts as large. */
function pixelCounts({ features, flow }: BlockedGraph): Map<string, number> {
  const counts = new Map<string, number>();
  for (const [name, { segments, extent }] of features) {
    if (flow.type(name) !== DataType.float32) continue;
    for (const { tensor } of segments) counts.set(tensor, elementCount(extent.sides ?? [Infinity]));
  }
  return counts;
}

/** The graph must hold no unused nodes. */
export function fusePairs(model: Model, translated: BlockedGraph): void {
  const flow = flowOf(model);
  const pixels = pixelCounts(translated);
  const absorbed = new Set<Node>();
  for (const node of model.graph.nodes) {
    const [weights = '', bias = '', between = ''] = node.inputs;
    const first = flow.root.producer(between);
    const isOnlyReader = first && pixels.has(between) && flow.isReadOnce(between);
    if (!isOnlyReader || !suits(flow.root, first, node, pixels.get(between)!)) continue;
    absorbed.add(first);
    node.op = 'BlockedPairConv';
    node.inputs = first.inputs.toSpliced(2, 0, weights, bias);
    for (const name of ['depthwise', 'int16']) node.attributes.delete(name);
    for (const [name, value] of first.attributes) {
      if (name === 'segments') node.attributes.set(name, value);
      if (['activation', 'alpha', 'beta'].includes(name))
        node.attributes.set(`pointwise_${name}`, value);
    }
  }
  model.graph.nodes = model.graph.nodes.filter((node) => !absorbed.has(node));
}
