import { DOMAIN, type Node } from '../../onnx/ir';
import type { BlockedGraph } from './blocked-graph';
import type { Features } from './features';

/** Gives the values that a node leads to, in blocks, or nothing if it does not apply to the node. */
export type Rule = (
  graph: BlockedGraph,
  node: Node,
) => [name: string, features: Features][] | undefined;

/** A rule for the given operators, where the first input is in blocks already. */
export function ruleFor(
  ops: readonly string[],
  translate: (graph: BlockedGraph, node: Node, input: Features) => (Features | undefined)[] | undefined,
): Rule {
  return (graph, node) => {
    const input = graph.features.get(node.inputs[0]);
    const applies = input && ops.includes(node.op) && ['', DOMAIN].includes(node.domain);
    const results = applies ? translate(graph, node, input) : undefined;
    if (results?.length !== node.outputs.length || !results.every((each) => each !== undefined))
      return undefined;
    return results.map((features, i) => [node.outputs[i]!, features]);
  };
}
