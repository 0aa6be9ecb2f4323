// Going between floats and bytes, and sums of bytes.
import { floats, ints } from '../../../onnx/build';
import { isStandard } from '../../../onnx/ir';
import type { BlockedGraph } from '../blocked-graph';
import { epilogueAttributes, type Fused, resultOf, withActivation } from '../epilogue';
import { areSame } from '../extent';
import {
  channelsOf,
  type Features,
  holdsBytes,
  inLanesOf,
  type Quantisation,
  quantisationOf,
  segmentsOf,
  shareLanes,
  tensorsOf,
} from '../features';
import { identityLayer } from '../layer';
import { type Rule, ruleFor } from '../rule';
import { lookUp } from './functions';
import { isByte, readRounding, shiftOf } from './rounding';

/** The output of a QuantizeLinear stands for its own whole numbers. */
export const asIntegers = ({ scope }: BlockedGraph, name: string | undefined): Quantisation => ({
  scale: 1,
  zero: shiftOf(scope.type(name)),
});

export const heldAs = (features: Features, quantisation: Quantisation): Features => ({
  ...features,
  segments: features.segments.map((segment) => ({ ...segment, quantisation })),
});

/** To bytes, or without a quantisation to fp32. */
export function requantise(
  graph: BlockedGraph,
  input: Features,
  to?: Quantisation,
  epilogue: Omit<Fused, 'layer'> = { nodes: [] },
): Features {
  const each = input.segments.flatMap(({ quantisation }) => quantisation ?? []);
  const inputs = [...tensorsOf(input), ...(epilogue.residual ? tensorsOf(epilogue.residual) : [])];
  const attributes = {
    ...epilogueAttributes(epilogue),
    segments: segmentsOf(input),
    ...(holdsBytes(input) && {
      scales: floats(each.map(({ scale }) => scale)),
      zeros: ints(each.map(({ zero }) => zero)),
    }),
  };
  return inLanesOf(
    input,
    graph.addRounding('Requantise', inputs, attributes, to),
    input.extent,
    to,
  );
}

/** Takes in the QuantizeLinear that is all that reads a result, if there is one. */
export function finishRounded(
  graph: BlockedGraph,
  fused: Fused,
  write: (to: Quantisation | undefined) => Features,
): ReturnType<Rule> {
  const reader = graph.soleReader(resultOf(fused));
  const to = isStandard(reader, 'QuantizeLinear') ? readRounding(graph.scope, reader) : undefined;
  for (const node of to ? [...fused.nodes, reader!] : fused.nodes) graph.replaced.add(node);
  const name = to ? reader!.outputs[0]! : resultOf(fused);
  return [[name, to ? heldAs(write(to), asIntegers(graph, name)) : write(undefined)]];
}

export const quantise = ruleFor(['QuantizeLinear'], (graph, node, input) => {
  const [to, [name]] = [readRounding(graph.scope, node), node.outputs];
  if (!to) return undefined;
  const own = graph.functions.get(name);
  const held = asIntegers(graph, name);
  return [own ? lookUp(graph, own, held) : heldAs(requantise(graph, input, to), held)];
});

export const dequantise = ruleFor(
  ['DequantizeLinear'],
  (graph, node, input) => {
    const from = readRounding(graph.scope, node);
    return from && [heldAs(input, from)];
  },
  'bytes',
);

export const sum: Rule = (graph, node) => {
  const [input, residual] = node.inputs.map((name) => graph.bytes.get(name));
  if (!isStandard(node, 'Add') || !input || !residual || isByte(graph.scope.type(node.outputs[0])))
    return undefined;
  if (
    !quantisationOf(residual) ||
    !areSame(input.extent, residual.extent) ||
    !shareLanes(input, residual)
  )
    return undefined;
  const fused = withActivation(graph, {
    layer: identityLayer(channelsOf(input)),
    nodes: [node],
    residual,
  });
  return finishRounded(graph, fused, (to) => requantise(graph, input, to, fused));
};
