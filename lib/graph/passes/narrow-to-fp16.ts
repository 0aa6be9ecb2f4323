// Before: input ─▶ network ─▶ box arithmetic, all in fp32
// After:  input ─▶ Cast ─▶ network in fp16 ─▶ Cast ─▶ box arithmetic in fp32
//
// The network is what lies between the inputs and the last layer. Sizes and coordinates stay in
// fp32, where they are exact, and so do subgraphs and operators that are not listed here.
import { HALF_MAX, HALF_MIN_NORMAL } from '../../half';
import type { Change } from '../../types';
import { Builder, int, tensor } from '../build';
import { report } from '../change';
import { DataType, fedInputs, isStandard, type Model, type Node } from '../ir';
import { Scope } from '../scope';
import { convertTensor, numbersOf } from '../stored-tensor';

const { float16, float32 } = DataType;

const LAYERS = 'Conv ConvTranspose Gemm MatMul Resize HardSigmoid HardSwish'.split(' ');
const BETWEEN_LAYERS = `
  Add Sub Mul Div Relu LeakyRelu PRelu Sigmoid Tanh Clip Softmax BatchNormalization
  MaxPool AveragePool GlobalAveragePool Upsample Pad Concat Split Slice Gather
  Reshape Transpose Flatten Squeeze Unsqueeze Identity`
  .trim()
  .split(/\s+/);

/** The positions of the inputs that share the output's type. */
function operands(scope: Scope, node: Node): number[] {
  const positions = isStandard(node, 'Resize', 'Upsample') ? [0] : [...node.inputs.keys()];
  return positions.filter((i) => scope.type(node.inputs[i]) === float32);
}

function findNetwork(scope: Scope): Node[] {
  const signal = scope.downstream(fedInputs(scope.graph).map(({ name }) => name));
  const carriesSignal = (node: Node): boolean => signal.has(node.outputs[0] ?? '');
  const layers = scope.graph.nodes.filter((n) => isStandard(n, ...LAYERS) && carriesSignal(n));
  const upstream = scope.upstream(
    layers.map(({ outputs }) => outputs[0]),
    (node) => isStandard(node, 'Shape'),
  );
  return scope.graph.nodes.filter(
    (node) =>
      upstream.has(node) &&
      isStandard(node, ...LAYERS, ...BETWEEN_LAYERS) &&
      scope.type(node.outputs[0]) === float32 &&
      operands(scope, node).some((i) => signal.has(node.inputs[i]!)) &&
      node.inputs.every((name) => !name || scope.type(name) !== undefined),
  );
}

/** A layer's smallest weights do not matter, but a lone epsilon that becomes zero gives NaN. */
function exceedsRange(scope: Scope, node: Node): boolean {
  return operands(scope, node).some((i) => {
    const constant = scope.constant(scope.beforeCasts(node.inputs[i]));
    let [smallest, largest] = [Infinity, 0];
    for (const value of (constant && numbersOf(constant)) ?? []) {
      if (value === 0 || !Number.isFinite(value)) continue;
      smallest = Math.min(smallest, Math.abs(value));
      largest = Math.max(largest, Math.abs(value));
    }
    const telling = isStandard(node, ...LAYERS) && largest > 0 ? largest : smallest;
    return largest > HALF_MAX || telling < HALF_MIN_NORMAL;
  });
}

/** What such a node computes may be out of range too, so fp32 lasts until the next layer. */
function findOutOfRange(scope: Scope): Set<Node> {
  const kept = new Set<Node>();
  for (const node of scope.graph.nodes) {
    const follows = node.inputs.some((name) => kept.has(scope.producer(name)!));
    const carries = follows && !isStandard(node, 'Shape', ...LAYERS);
    if (carries || exceedsRange(scope, node)) kept.add(node);
  }
  return kept;
}

export function narrowToFp16(model: Model, retypeInterface: boolean): Change[] {
  const { graph } = model;
  // The runtime finds quantised layers by their fp32 surroundings.
  const quantised = graph.nodes.filter(({ op }) => /quantizeLinear|^QLinear/i.test(op));
  if (quantised.length > 0)
    return report('KEEP_FP32', 'Left the quantised model as it is.', quantised);
  const scope = new Scope(model);
  const network = findNetwork(scope);
  const outOfRange = findOutOfRange(scope);
  const kept = network.filter((node) => outOfRange.has(node));
  const narrowed = new Set(network.filter((node) => !outOfRange.has(node)));
  const builder = new Builder(model);

  // Each original name keeps its fp32 meaning, through a Cast that is pruned if nothing reads it.
  const twins = new Map<string, string>();
  const addTwin = (name: string): string => {
    const twin = builder.name(name);
    twins.set(name, twin);
    builder.node('Cast', [twin], [name], { to: int(float32) });
    return twin;
  };
  const twinOf = (name: string): string => {
    if (twins.has(name)) return twins.get(name)!;
    const constant = scope.constant(name);
    const half = constant && convertTensor(constant, float16);
    const twin = half ? builder.name(name) : builder.cast(name, float16);
    // Below IR version 4, an initializer would have to be an input too.
    if (half && model.irVersion < 4) builder.node('Constant', [], [twin], { value: tensor(half) });
    else if (half) graph.initializers.set(twin, half);
    twins.set(name, twin);
    return twin;
  };

  if (retypeInterface && narrowed.size > 0) {
    for (const input of fedInputs(graph).filter(({ type }) => type === float32)) {
      Object.assign(input, { name: addTwin(input.name), type: float16 });
    }
  }
  const leading = builder.take();
  const produced = new Set(twins.keys());
  const nodes = graph.nodes.flatMap((node) => {
    const measured = isStandard(node, 'Shape') ? node.inputs[0]! : '';
    if (produced.has(measured)) node.inputs = [twinOf(measured)];
    if (!narrowed.has(node)) return [node];
    for (const i of operands(scope, node)) node.inputs[i] = twinOf(node.inputs[i]!);
    const before = builder.take();
    node.outputs = node.outputs.map((name) => {
      if (scope.type(name) !== float32) return name;
      produced.add(name);
      return addTwin(name);
    });
    return [...before, node, ...builder.take()];
  });
  graph.nodes = [...leading, ...nodes];

  return [
    ...report('NARROW_TO_FP16', 'Converted the network from fp32 to fp16.', [...narrowed]),
    ...report('KEEP_FP32', "Left nodes in fp32, for constants outside fp16's range.", kept),
  ];
}
