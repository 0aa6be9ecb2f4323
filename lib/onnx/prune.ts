import { fedInputs, type Graph, type Model, subgraphs, valuesRead } from './ir';

function pruneGraph(graph: Graph, inputsAreFixed: boolean): void {
  const needed = new Set(graph.outputs.map(({ name }) => name));
  const kept = graph.nodes.toReversed().filter((node) => {
    if (!node.outputs.some((name) => needed.has(name))) return false;
    for (const inner of subgraphs(node)) pruneGraph(inner, true);
    for (const name of valuesRead(node)) needed.add(name);
    return true;
  });
  graph.nodes = kept.reverse();

  for (const { name } of inputsAreFixed ? graph.inputs : fedInputs(graph)) needed.add(name);
  graph.inputs = graph.inputs.filter(({ name }) => needed.has(name));
  graph.valueInfo = graph.valueInfo.filter(({ name }) => needed.has(name));
  for (const name of graph.initializers.keys()) {
    if (!needed.has(name)) graph.initializers.delete(name);
  }
}

/** Removes the nodes and weights that no output depends on. */
export function prune(model: Model): void {
  pruneGraph(model.graph, model.irVersion >= 4);
}
