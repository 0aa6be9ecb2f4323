// Before: input ─▶ network ─▶ box arithmetic, all in fp32
// After:  input ─▶ Cast ─▶ network in fp16 ─▶ Cast ─▶ box arithmetic in fp32
//
// The network is what lies between the inputs and the last layer, in subgraphs too. Sizes and
// coordinates stay in fp32, where they are exact, and so do operators that are not listed here.
import { HALF_MAX, HALF_MIN_NORMAL } from '../../base/half';
import type { Change } from '../../base/types';
import {
  DataType,
  fedInputs,
  isStandard,
  type Model,
  type Node,
  type StoredTensor,
} from '../../onnx/ir';
import { chunksOf } from '../../onnx/stored-tensor';
import { carriesContents, type Flow, flowOf } from '../analysis/flow';
import { beforeLayers, boxCoordinates, isLayer, quantisedNodes } from '../analysis/regions';
import { report } from '../edit/change';
import { retype } from '../edit/retype';
import type { PassOptions } from './pass';

const { float16, float32 } = DataType;

const OUR_KERNELS = ['Resize', 'HardSigmoid', 'HardSwish'];
const WITH_WEIGHTS = ['Conv', 'ConvTranspose', 'Gemm', 'MatMul'];
const BETWEEN_LAYERS = `
  Add Sub Mul Div Relu LeakyRelu PRelu Sigmoid Tanh Clip Softmax Erf Gelu Mish
  BatchNormalization LayerNormalization InstanceNormalization
  MaxPool AveragePool GlobalAveragePool Upsample Pad Concat Split Slice Gather
  Reshape Transpose Flatten Squeeze Unsqueeze Identity DepthToSpace SpaceToDepth`
  .trim()
  .split(/\s+/);

const isKernel = (node: Node): boolean => OUR_KERNELS.includes(node.op);
const endsNetwork = (flow: Flow, node: Node | undefined): boolean =>
  !!node && (isKernel(node) || isLayer(flow, node));

/** The inputs that share the output's type. */
function operands(flow: Flow, node: Node): string[] {
  const names = ['Resize', 'Upsample'].includes(node.op) ? node.inputs.slice(0, 1) : node.inputs;
  return names.filter((name) => flow.type(name) === float32);
}

function findNetwork(flow: Flow): Node[] {
  const signal = flow.signal();
  const upstream = beforeLayers(flow, endsNetwork);
  const coordinates = boxCoordinates(flow);
  return flow.nodes.filter((node) => {
    const [output = ''] = node.outputs;
    return (
      upstream.has(output) &&
      (isLayer(flow, node) || !coordinates.has(output)) &&
      (isKernel(node) || isStandard(node, ...WITH_WEIGHTS, ...BETWEEN_LAYERS)) &&
      flow.type(output) === float32 &&
      operands(flow, node).some((name) => signal.has(name)) &&
      node.inputs.every((name) => !name || flow.type(name) !== undefined)
    );
  });
}

const magnitudes = new WeakMap<StoredTensor, [smallest: number, largest: number]>();

function magnitudesOf(constant: StoredTensor): [smallest: number, largest: number] {
  if (magnitudes.has(constant)) return magnitudes.get(constant)!;
  let [smallest, largest] = [Infinity, 0];
  for (const chunk of chunksOf(constant) ?? []) {
    for (let i = 0; i < chunk.length; i++) {
      const size = Math.abs(chunk[i]!);
      if (size > 0 && size < smallest) smallest = size;
      if (size > largest && size < Infinity) largest = size;
    }
  }
  magnitudes.set(constant, [smallest, largest]);
  return [smallest, largest];
}

/** The smallest of many weights does not matter, but an epsilon that becomes zero gives NaN. */
function exceedsRange(flow: Flow, node: Node): boolean {
  const scope = flow.scopeOf(node);
  const hasWeights = isStandard(node, ...WITH_WEIGHTS) || node.op.endsWith('Normalization');
  return operands(flow, node).some((name) => {
    const constant = scope.constant(scope.beforeCasts(name));
    if (!constant) return false;
    const [smallest, largest] = magnitudesOf(constant);
    const isVariance = node.op === 'BatchNormalization' && name === node.inputs[4];
    const telling = hasWeights && !isVariance && largest > 0 ? largest : smallest;
    return largest > HALF_MAX || telling < HALF_MIN_NORMAL;
  });
}

/** The Conv that a node normalises, also in the frozen form Conv ▸ Mul ▸ Add. */
function normalisedConv(flow: Flow, node: Node): Node | undefined {
  const scope = flow.scopeOf(node);
  const scaling = isStandard(node, 'Add') ? scope.producerOfType(node.inputs[0], 'Mul') : node;
  const isScaling =
    isStandard(scaling, 'Mul', 'BatchNormalization') &&
    scope.constant(scope.beforeCasts(scaling?.inputs[1]));
  return isScaling ? scope.producerOfType(scaling?.inputs[0], 'Conv') : undefined;
}

/**
 * What such a node computes may be out of range too, so fp32 lasts through the next layer. A Conv
 * and its normalisation share one precision, as a Cast would keep them from being fused.
 */
function findOutOfRange(flow: Flow): (node: Node) => boolean {
  const layerOf = (node: Node): Node => normalisedConv(flow, node) ?? node;
  const values = flow.forward(
    flow.nodes.filter((node) => exceedsRange(flow, node)).flatMap((node) => layerOf(node).outputs),
    (edge) => carriesContents(edge) && !endsNetwork(flow, edge.node),
  );
  const touches = ({ inputs, outputs }: Node): boolean =>
    [...inputs, ...outputs].some((name) => name && values.has(name));
  return (node) => touches(node) || touches(layerOf(node));
}

export function castToFp16(model: Model, { target }: PassOptions): Change[] {
  const flow = flowOf(model);
  const quantised = quantisedNodes(flow);
  if (quantised.length > 0) {
    return report('KEEP_FP32', 'Left the quantised model as it is.', quantised);
  }
  const network = findNetwork(flow);
  const isOutOfRange = findOutOfRange(flow);
  const kept = network.filter(isOutOfRange);
  const converted = new Set(network.filter((node) => !isOutOfRange(node)));

  // Any other target keeps its inputs' types, and casts at its edge.
  for (const input of target === 'detector' && converted.size > 0 ? fedInputs(model.graph) : []) {
    if (input.type === float32 && (input.dims?.length ?? 0) >= 3) input.type = float16;
  }
  retype(flow.root, (node) => (converted.has(node) ? float16 : undefined));
  return [
    ...report('NARROW_TO_FP16', 'Converted the network from fp32 to fp16.', [...converted]),
    ...report('KEEP_FP32', "Left nodes in fp32, for constants outside fp16's range.", kept),
  ];
}
