import { type Graph, subgraphs } from './ir';

/** Renames values wherever nodes use them. The graph's own declarations stay as they are. */
export function renameValues(graph: Graph, names: ReadonlyMap<string, string>): void {
  const rename = (name: string): string => names.get(name) ?? name;
  for (const node of graph.nodes) {
    node.inputs = node.inputs.map(rename);
    node.outputs = node.outputs.map(rename);
    for (const inner of subgraphs(node)) {
      renameValues(inner, names);
      for (const value of [...inner.inputs, ...inner.outputs]) value.name = rename(value.name);
    }
  }
}
