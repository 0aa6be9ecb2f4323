// Before: a node may come before one whose output it reads, as converters leave them.
// After:  every node follows its producers, which all other passes rely on.
import { HalfboxError } from '../../base/errors';
import type { Change } from '../../base/types';
import { allGraphs, type Graph, type Model, nameOf, type Node, valuesRead } from '../../onnx/ir';
import { report } from '../edit/change';

/** Returns the nodes that had to move up. */
function sortGraph(graph: Graph): Node[] {
  const producers = new Map(
    graph.nodes.flatMap((n) => n.outputs.map((name) => [name, n] as const)),
  );
  const placed = new Set<Node>();
  const waiting = new Set<Node>();
  const moved: Node[] = [];
  for (const next of graph.nodes) {
    const stack = [next];
    for (let node = stack.at(-1); node; node = stack.at(-1)) {
      if (placed.has(node)) {
        stack.pop();
      } else if (waiting.delete(node)) {
        placed.add(node);
        if (node !== next) moved.push(node);
      } else {
        waiting.add(node);
        for (const name of valuesRead(node)) {
          const producer = producers.get(name);
          if (producer && waiting.has(producer)) {
            const message = `The graph has a cycle through '${nameOf(node)}'. Export it again.`;
            throw new HalfboxError('INVALID_MODEL', message);
          }
          if (producer) stack.push(producer);
        }
      }
    }
  }
  graph.nodes = [...placed];
  return moved;
}

export function sortNodes(model: Model): Change[] {
  const moved = allGraphs(model.graph).flatMap(sortGraph);
  return report('SORT_NODES', 'Moved nodes ahead of those that read their outputs.', moved);
}
