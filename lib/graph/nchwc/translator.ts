// Translates a graph's nodes, in order, to the blocked kernels. Every translated value also gets a
// ToPlanes node under its old name, which is pruned unless a standard node reads it.
import { int } from '../../onnx/build';
import { DOMAIN, isHalfOrSingle, isStandard, type Node, type Value } from '../../onnx/ir';
import { combine, double, mean, pool } from './between';
import { type BlockedGraph, dimsOf } from './blocked-graph';
import { channelwise, conv } from './convs';
import { type Features, holdsBytes, segmentsOf, tensorsOf } from './features';
import { dequantise, quantise, requantise, sum } from './int8/conversions';
import { quantisedConv } from './int8/convs';
import { followFunction } from './int8/functions';
import { isByte } from './int8/rounding';
import { readsBlocks } from './readers';
import type { Rule } from './rule';
import { shuffle } from './shuffle';
import { transposed } from './transposed';
import { cast, concat, identity, slice, split } from './views';

const MOVES = [identity, concat, slice, split, pool, double];

/** The first that applies to a node translates it. Those on bytes come first. */
const ON_BYTES: readonly Rule[] = [
  quantise,
  dequantise,
  quantisedConv,
  sum,
  ...MOVES.map((rule) => rule('bytes')),
];
const ON_FLOATS: readonly Rule[] = [
  conv,
  transposed,
  ...MOVES.map((rule) => rule('features')),
  cast,
  shuffle,
  mean,
  channelwise,
  combine,
];

export interface Translation {
  nodes: Node[];
  /** The runtime infers no shape through halfbox's nodes, and needs these to fold arithmetic on them. */
  declared: Value[];
}

/** The runtime computes a layer in integers only where a DequantizeLinear comes straight before it. */
function staysForRuntime({ flow }: BlockedGraph, node: Node): boolean {
  const readers = isStandard(node, 'DequantizeLinear') ? flow.readers(node.outputs[0] ?? '') : [];
  return readers.some((reader) => isStandard(reader, 'Conv', 'ConvTranspose', 'MatMul', 'Gemm'));
}

function define(graph: BlockedGraph, node: Node, name: string, given: Features): void {
  const { builder, flow } = graph;
  const features = holdsBytes(given) ? requantise(graph, given) : given;
  if (holdsBytes(given)) graph.bytes.set(name, given);
  graph.features.set(name, features);
  if (staysForRuntime(graph, node)) return;
  const planes = isByte(flow.type(name)) ? builder.name('planes') : name;
  builder.node(
    'ToPlanes',
    tensorsOf(features),
    [planes],
    { segments: segmentsOf(features) },
    DOMAIN,
  );
  if (planes !== name) builder.node('Cast', [planes], [name], { to: int(flow.type(name)!) });
}

function rulesFor({ flow }: BlockedGraph, node: Node): readonly Rule[] {
  const types = [node.inputs[0], ...node.outputs].map((name) => flow.type(name));
  if (types.every(isHalfOrSingle)) return [...ON_BYTES, ...ON_FLOATS];
  return types.every((type) => isByte(type) || isHalfOrSingle(type)) ? ON_BYTES : [];
}

export function translate(graph: BlockedGraph): Translation {
  const { flow, builder } = graph;
  const declared: Value[] = [];
  const translateNode = (node: Node): Node[] => {
    followFunction(graph, node);
    if (graph.replaced.has(node)) return [];
    if (readsBlocks(graph, node)) return builder.take();
    for (const rule of rulesFor(graph, node)) {
      const results = rule(graph, node);
      if (!results) continue;
      graph.replaced.add(node);
      for (const [name, features] of results) {
        define(graph, node, name, features);
        declared.push({ name, type: flow.type(name), dims: dimsOf(features) });
      }
      return staysForRuntime(graph, node) ? [...builder.take(), node] : builder.take();
    }
    return [node];
  };
  return { nodes: graph.scope.graph.nodes.flatMap(translateNode), declared };
}
