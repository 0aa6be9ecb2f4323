// Translates a convolution, or a node that only a convolution's kernel can do, with what follows it.
import { int } from '../../onnx/build';
import { DataType, isStandard, type Node } from '../../onnx/ir';
import { activationAt } from './activations';
import { readAffine } from './affine';
import { absorbAhead } from './ahead';
import { gainsFromInt16, stemGainsFromInt16 } from './arithmetic';
import { type BlockedGraph, windowAttributes } from './blocked-graph';
import { epilogueAttributes, type Fused, fuseEpilogue, resultOf } from './epilogue';
import { areSame, extentAfter } from './extent';
import {
  channelsOf,
  type Features,
  isPacked,
  MOST_SEGMENTS,
  segmentsOf,
  sliceChannels,
  tensorsOf,
} from './features';
import {
  denseParts,
  followedBy,
  groupsPerPart,
  identityLayer,
  inFloats,
  isDepthwise,
  type Layer,
  numbersIn,
  readLayer,
} from './layer';
import { readQuantisedLayer } from './int8/quantised-layer';
import type { Rule } from './rule';

/** With more input channels than this, converting to NCHWc first is faster. */
export const MOST_NCHW_CHANNELS = 4;

/** `input` is the name of an image in NCHW, or else features. */
export function addConv(graph: BlockedGraph, fused: Fused, input: string | Features): string {
  const { layer, residual } = fused;
  const constants = [layer.weights, layer.bias].map((each) => (each ? graph.nameOf(each) : ''));
  const mayUseInt16 = graph.hasFastInt16 && graph.flow.type(resultOf(fused)) === DataType.float16;
  const gains =
    typeof input === 'string' ? stemGainsFromInt16(layer) : gainsFromInt16(layer, input);
  const attributes = {
    ...windowAttributes(layer.window),
    ...epilogueAttributes(fused),
    int16: int(+(mayUseInt16 && gains)),
  };
  if (typeof input === 'string') return graph.add('FirstConv', [...constants, input], attributes);

  const inputs = [...constants, ...tensorsOf(input), ...(residual ? tensorsOf(residual) : [])];
  return graph.add('BlockedConv', inputs, {
    ...attributes,
    segments: segmentsOf(input),
    depthwise: int(+isDepthwise(layer)),
  });
}

const isGrouped = (layer: Layer): boolean => layer.groups > 1 && !isDepthwise(layer);

function addGroups(graph: BlockedGraph, fused: Fused, input: Features): Features['segments'] {
  let [inputs, outputs] = [0, 0];
  return denseParts(fused.layer)!.map((layer) => {
    const own = sliceChannels(input, inputs, (inputs += layer.inputs))!;
    const first = outputs;
    outputs += layer.outputs;
    const residual = fused.residual && sliceChannels(fused.residual, first, outputs);
    const made = addConv(graph, { ...fused, layer, residual }, own);
    return { tensor: made, firstBlock: 0, channels: layer.outputs };
  });
}

function translate(graph: BlockedGraph, start: Fused, name: string): ReturnType<Rule> {
  const { window, inputs, outputs, groups } = start.layer;
  const extent = extentAfter(window, graph.extentOf(name));
  const fused = fuseEpilogue(graph, start, extent);
  for (const node of fused.nodes) graph.replaced.add(node);
  const readsPlanes =
    inputs <= MOST_NCHW_CHANNELS && groups === 1 && !fused.residual && !graph.features.has(name);
  const input = readsPlanes ? name : graph.blocked(name, inputs, groups > 1);
  const segments = isGrouped(fused.layer)
    ? addGroups(graph, fused, input as Features)
    : [{ tensor: addConv(graph, fused, input), firstBlock: 0, channels: outputs }];
  return [[resultOf(fused), { segments, extent }]];
}

export const conv: Rule = (graph, node) => {
  const [name = ''] = node.inputs;
  if (!isStandard(node, 'Conv')) return undefined;
  const { sides } = graph.extentOf(name);
  const given = readLayer(graph.scope, node, sides) ?? readQuantisedLayer(graph.scope, node, sides);
  if (!given) return undefined;
  const { input, layer } = absorbAhead(graph, { input: name, layer: inFloats(given) });
  const known = graph.features.get(input);
  if (known && channelsOf(known) !== layer.inputs) return undefined;
  if (
    isGrouped(layer) &&
    (layer.groups > MOST_SEGMENTS * groupsPerPart(layer) || !numbersIn(layer))
  )
    return undefined;
  return translate(graph, { layer, nodes: [node] }, input);
};

function startAt(
  graph: BlockedGraph,
  node: Node,
  name: string,
  input: Features,
): Fused | undefined {
  const channels = channelsOf(input);
  const activation = name === node.inputs[0] ? activationAt(graph, node) : undefined;
  if (activation) return { layer: identityLayer(channels), nodes: activation.nodes, activation };
  const affine = readAffine(graph, node, name, channels);
  if (affine) return { layer: followedBy(identityLayer(channels), affine)!, nodes: [node] };
  // A sum is worth doing here only for the activation that it brings along.
  const residual = isStandard(node, 'Add') ? graph.features.get(node.inputs[1]) : undefined;
  const isResidual =
    name === node.inputs[0] &&
    residual &&
    isPacked(residual) &&
    channelsOf(residual) === channels &&
    areSame(residual.extent, input.extent) &&
    activationAt(graph, graph.readers(node.outputs[0])[0]);
  return isResidual ? { layer: identityLayer(channels), nodes: [node], residual } : undefined;
}

/** An activation, a scale or a sum that no convolution has taken in. */
export const channelwise: Rule = (graph, node) => {
  const name = node.inputs.find((each) => graph.features.has(each));
  const input = graph.features.get(name);
  const start = name && input && isPacked(input) && startAt(graph, node, name, input);
  return start ? translate(graph, start, name) : undefined;
};
