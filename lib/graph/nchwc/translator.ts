// Translates a graph's nodes, in order, to the blocked kernels. Every translated value also gets a
// ToPlanes node under its old name, which is pruned unless a standard node reads it.
import { DataType, DOMAIN, isHalfOrSingle, isStandard, type Node, type Value } from '../../onnx/ir';
import { combine, double, mean, pool } from './between';
import { type BlockedGraph, dimsOf } from './blocked-graph';
import { channelwise, conv } from './convs';
import { type Features, segmentsOf, tensorsOf } from './features';
import type { Rule } from './rule';
import { shuffle } from './shuffle';
import { cast, concat, identity, slice, split } from './views';

/** The first that applies to a node translates it. */
const RULES: readonly Rule[] = [conv, identity, cast, concat, slice, split, shuffle, pool, mean, double, channelwise, combine];

/** Reads the shape from the blocks, so that nothing is converted for its shape alone. */
function addShape({ builder }: BlockedGraph, node: Node, features: Features): void {
  const integers = (values: number[]): string => builder.constant(DataType.int64, [4], values);
  const dims = dimsOf(features);
  const known = integers(dims.map((length) => length ?? 0));
  if (!dims.includes(undefined)) return void builder.node('Identity', [known], node.outputs);
  const blocked = builder.value('Shape', tensorsOf(features).slice(0, 1));
  const lengths = builder.value('Gather', [blocked, integers([0, 1, 2, 3])]);
  const open = builder.value('Mul', [lengths, integers(dims.map((n) => +(n === undefined)))]);
  builder.node('Add', [open, known], node.outputs);
}

export interface Translation {
  nodes: Node[];
  /** The runtime infers no shape through halfbox's nodes, and needs these to fold arithmetic on them. */
  declared: Value[];
}

export function translate(graph: BlockedGraph): Translation {
  const { flow, builder } = graph;
  const declared: Value[] = [];
  const translateNode = (node: Node): Node[] => {
    if (graph.replaced.has(node)) return [];
    const input = graph.features.get(node.inputs[0]);
    if (input && isStandard(node, 'Shape') && node.attributes.size === 0) {
      addShape(graph, node, input);
      return builder.take();
    }
    if (![node.inputs[0], ...node.outputs].every((name) => isHalfOrSingle(flow.type(name))))
      return [node];
    for (const rule of RULES) {
      const results = rule(graph, node);
      if (!results) continue;
      graph.replaced.add(node);
      for (const [name, features] of results) {
        graph.features.set(name, features);
        declared.push({ name, type: flow.type(name), dims: dimsOf(features) });
        const segments = segmentsOf(features);
        builder.node('ToPlanes', tensorsOf(features), [name], { segments }, DOMAIN);
      }
      return builder.take();
    }
    return [node];
  };
  return { nodes: graph.scope.graph.nodes.flatMap(translateNode), declared };
}
