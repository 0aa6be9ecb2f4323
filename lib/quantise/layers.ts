// The convolutions that can be quantised, and the values that must be rounded for them.
import { HalfboxError } from '../base/errors';
import { flowOf } from '../graph/analysis/flow';
import { MOST_NCHW_CHANNELS } from '../graph/nchwc/convs';
import {
  attribute,
  DataType,
  isStandard,
  type Model,
  type Node,
  type StoredTensor,
} from '../onnx/ir';
import type { Scope } from '../onnx/scope';
import { numbersOf } from '../onnx/stored-tensor';

export interface Layer {
  node: Node;
  input: string;
  /** The computed values that its input only joins, splits, pools or repeats. */
  sources: string[];
  weights: StoredTensor;
  bias: StoredTensor | undefined;
  isDepthwise: boolean;
  /** No convolution comes before it, so it reads the image. */
  isFirst: boolean;
}

const isChannelAxis = (axis: number | undefined): boolean => axis === 1 || axis === -3;

/** The inputs whose values a node passes on unchanged, so that it can work on bytes. */
function passedOn(scope: Scope, node: Node | undefined): string[] | undefined {
  if (node?.domain !== '') return undefined;
  const isAlongChannels = isChannelAxis(attribute(node, 'axis', 'int'));
  if (node.op === 'Concat') return isAlongChannels ? node.inputs : undefined;
  const passes =
    node.op === 'Identity' ||
    (node.op === 'MaxPool' && node.outputs.length === 1) ||
    (node.op === 'Split' && isAlongChannels) ||
    (node.op === 'Slice' && isChannelAxis(scope.scalar(node.inputs[3]))) ||
    (node.op === 'Resize' && (attribute(node, 'mode', 'string') ?? 'nearest') === 'nearest');
  return passes ? node.inputs.slice(0, 1) : undefined;
}

function sourcesOf(scope: Scope, input: string, convolved: ReadonlySet<string>): string[] {
  const reached = new Set([input]);
  const sources: string[] = [];
  for (const name of reached) {
    const earlier = passedOn(scope, scope.producer(name));
    if (earlier?.every((each) => convolved.has(each))) earlier.forEach((each) => reached.add(each));
    else sources.push(name);
  }
  return sources;
}

/** Such a Conv turns distributions into distances, and belongs to the head's decoding. */
function readsDistributions(scope: Scope, input: string): boolean {
  let node = scope.producer(input);
  while (isStandard(node, 'Transpose', 'Reshape', 'Cast')) node = scope.producer(node!.inputs[0]);
  return isStandard(node, 'Softmax');
}

function toLayer(scope: Scope, node: Node, convolved: ReadonlySet<string>): Layer | undefined {
  const [input = '', ...constants] = node.inputs;
  const [weights, bias] = constants.map((name) => scope.constant(scope.beforeCasts(name)));
  if (weights?.dims.length !== 4 || (constants[1] && !bias)) return undefined;
  if (scope.type(input) !== DataType.float32 || readsDistributions(scope, input)) return undefined;
  // A bias of minus infinity turns a class off, and has no form in integers.
  if (bias && !Array.from(numbersOf(bias) ?? [NaN]).every(Number.isFinite)) return undefined;
  const [outputs, perGroup = 0] = weights.dims;
  const groups = attribute(node, 'group', 'int') ?? 1;
  const isDepthwise = groups > 1 && groups === outputs && perGroup === 1;
  const isFirst = !convolved.has(input);
  // These two kinds run in floats whatever their weights are, so rounding would only lose.
  if ((groups > 1 && !isDepthwise) || (isFirst && perGroup > MOST_NCHW_CHANNELS)) return undefined;
  const sources = sourcesOf(scope, input, convolved);
  return { node, input, sources, weights, bias, isDepthwise, isFirst };
}

export const convsOf = ({ graph }: Model): Node[] =>
  graph.nodes.filter((node) => isStandard(node, 'Conv'));

export function findLayers(model: Model): Layer[] {
  const flow = flowOf(model);
  const convs = convsOf(model);
  const convolved = flow.dependents(convs.flatMap(({ outputs }) => outputs));
  const layers = convs.flatMap((node) => toLayer(flow.root, node, convolved) ?? []);
  if (layers.length > 0) return layers;
  throw new HalfboxError(
    'UNSUPPORTED_MODEL',
    'The model has no convolutions to quantise: 2D Conv nodes with constant weights, outside any subgraph. Use it as it is.',
  );
}
