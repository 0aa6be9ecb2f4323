// Translates a convolution whose input and weights are both quantised.
import { int, ints } from '../../../onnx/build';
import { attribute, isOurs, isStandard } from '../../../onnx/ir';
import { type BlockedGraph, quantisationAttributes, windowAttributes } from '../blocked-graph';
import { MOST_NCHW_CHANNELS } from '../convs';
import { epilogueAttributes, type Fused, fuseEpilogue } from '../epilogue';
import { extentAfter } from '../extent';
import {
  channelsOf,
  type Features,
  isPacked,
  type Quantisation,
  quantisationOf,
  segmentsOf,
  tensorsOf,
  wholeTensor,
} from '../features';
import { isDepthwise, type Layer, newWeights } from '../layer';
import type { Rule } from '../rule';
import { finishRounded, heldAs, requantise } from './conversions';
import { readQuantisedLayer } from './quantised-layer';
import { readRounding } from './rounding';

/** As in native/kernels/conv/spec.h. */
const MOST_DEPTH = 8192;

interface Input {
  /** The name of a value in NCHW, or else features. */
  value: string | Features;
  quantisation: Quantisation;
  /** The value whose extent it has. */
  origin: string;
}

/** Where a plain Letterbox makes the image for one reader, another can make its bytes instead. */
function asBytesOfImage(graph: BlockedGraph, name: string, to: Quantisation): string {
  const node = graph.scope.producer(name);
  const isPlain =
    node &&
    isOurs(node, 'Letterbox') &&
    ['antialias', 'unrounded'].every((flag) => !attribute(node, flag, 'int'));
  if (!isPlain || !graph.soleReader(name)) return name;
  const attributes = {
    ...Object.fromEntries(node.attributes),
    ...quantisationAttributes('output', to),
  };
  return graph.add('ByteLetterbox', node.inputs, attributes);
}

function readInput(graph: BlockedGraph, name: string, layer: Layer): Input | undefined {
  const { scope } = graph;
  const known = graph.bytes.get(name);
  if (known) {
    const quantisation = quantisationOf(known);
    const fits = channelsOf(known) === layer.inputs && (layer.groups === 1 || isPacked(known));
    return quantisation && fits ? { value: known, quantisation, origin: name } : undefined;
  }
  const dequantising = scope.producerOfType(name, 'DequantizeLinear');
  const quantisation = readRounding(scope, dequantising);
  if (!quantisation) return undefined;
  // Rounding the dequantised value gives the same bytes again, but rounding its source saves two nodes.
  const quantising = scope.producerOfType(dequantising?.inputs[0], 'QuantizeLinear');
  const { scale, zero } = readRounding(scope, quantising) ?? {};
  const origin =
    scale === quantisation.scale && zero === quantisation.zero ? quantising!.inputs[0]! : name;
  if (layer.inputs <= MOST_NCHW_CHANNELS && layer.groups === 1)
    return { value: asBytesOfImage(graph, origin, quantisation), quantisation, origin };
  const value = requantise(graph, graph.blocked(origin, layer.inputs, true), quantisation);
  graph.bytes.set(name, value);
  graph.features.set(name, requantise(graph, value));
  return { value, quantisation, origin };
}

function addConv(
  graph: BlockedGraph,
  fused: Fused,
  { value, quantisation }: Input,
  to: Quantisation | undefined,
): string {
  const { layer, residual } = fused;
  const steps = layer.steps!;
  const scales = newWeights(
    [layer.outputs],
    Float32Array.from(steps, ({ scale }) => scale),
  );
  const constants = [layer.weights, scales, layer.bias].map((each) =>
    each ? graph.nameOf(each) : '',
  );
  const attributes = {
    ...windowAttributes(layer.window),
    ...epilogueAttributes(fused),
    ...quantisationAttributes('input', quantisation),
    ...(steps.some(({ zero }) => zero !== 0) && {
      weight_zeros: ints(steps.map(({ zero }) => zero)),
    }),
  };
  if (typeof value === 'string')
    return graph.addRounding('FirstQuantisedConv', [...constants, value], attributes, to);
  const inputs = [...constants, ...tensorsOf(value), ...(residual ? tensorsOf(residual) : [])];
  const blocked = { segments: segmentsOf(value), depthwise: int(+isDepthwise(layer)) };
  return graph.addRounding('QuantisedConv', inputs, { ...attributes, ...blocked }, to);
}

/** What it turns down may still run in floats, on the dequantised weights. */
export const quantisedConv: Rule = (graph, node) => {
  const [name = ''] = node.inputs;
  const layer =
    isStandard(node, 'Conv') && readQuantisedLayer(graph.scope, node, graph.extentOf(name).sides);
  if (!layer || (layer.groups > 1 && !isDepthwise(layer))) return undefined;
  const depth = (layer.inputs / layer.groups) * layer.window.kernelSize ** 2;
  const input = depth <= MOST_DEPTH ? readInput(graph, name, layer) : undefined;
  if (!input) return undefined;
  const extent = extentAfter(layer.window, graph.extentOf(input.origin));
  // A first layer takes no residual, which no extent of its own then matches.
  const matched = typeof input.value === 'string' ? { ...extent, source: '' } : extent;
  const fused = fuseEpilogue(graph, { layer, nodes: [node] }, matched, 'bytes');
  return finishRounded(graph, fused, (to) => {
    const made = wholeTensor(addConv(graph, fused, input, to), layer.outputs, extent);
    return to ? heldAs(made, to) : made;
  });
};
