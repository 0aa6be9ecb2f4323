import { Builder } from './build';
import type { Model, Node } from './ir';
import { Scope } from './scope';

/**
 * Offers every node, in subgraphs too, to `rewrite`, which says whether it changed the node.
 * Whatever it builds goes just before that node. Returns the changed nodes.
 */
export function rewriteNodes(
  model: Model,
  rewrite: (node: Node, scope: Scope, builder: Builder) => boolean,
): Node[] {
  const builder = new Builder(model);
  const changed: Node[] = [];
  for (const scope of new Scope(model).all()) {
    scope.graph.nodes = scope.graph.nodes.flatMap((node) => {
      if (rewrite(node, scope, builder)) changed.push(node);
      return [...builder.take(), node];
    });
  }
  return changed;
}
