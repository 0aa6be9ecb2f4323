import { DOMAIN, type Node } from '../../onnx/ir';
import type { BlockedGraph } from './blocked-graph';
import type { Features } from './features';

/** Gives the values that a node leads to, in blocks, or nothing if it does not apply to the node. */
export type Rule = (
  graph: BlockedGraph,
  node: Node,
) => [name: string, features: Features][] | undefined;

type Translate = (
  graph: BlockedGraph,
  node: Node,
  input: Features,
) => (Features | undefined)[] | undefined;

/** The values that a rule reads: the graph's floats, or its bytes. */
export type Storage = 'features' | 'bytes';

/** A rule for the given operators, where the first input is in blocks already. */
export function ruleFor(
  ops: readonly string[],
  translate: Translate,
  storage: Storage = 'features',
): Rule {
  return (graph, node) => {
    const input = graph[storage].get(node.inputs[0]);
    const applies = input && ops.includes(node.op) && ['', DOMAIN].includes(node.domain);
    const results = applies ? translate(graph, node, input) : undefined;
    if (results?.length !== node.outputs.length || !results.every((each) => each !== undefined))
      return undefined;
    return results.map((features, i) => [node.outputs[i]!, features]);
  };
}

/** For operators that take bytes as they take floats. */
export const ruleIn =
  (ops: readonly string[], translate: Translate) =>
  (storage: Storage): Rule =>
    ruleFor(ops, translate, storage);
