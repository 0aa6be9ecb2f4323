import { HalfboxError } from '../base/errors';
import { describe } from '../base/invalid';
import { Builder } from './build';
import { type Graph, type Model, namesDefinedIn, subgraphs } from './ir';

/** Two subgraphs may use one name. After this none do, so a name is enough to follow a value. */
export function makeNamesUnique(model: Model): void {
  const builder = new Builder(model);
  const seen = new Set<string>();
  const visit = (graph: Graph, outside: (name: string) => string): void => {
    const local = new Map<string, string>();
    for (const name of namesDefinedIn(graph)) {
      if (local.has(name)) {
        const message = `The graph defines the value ${describe(name)} twice. Export it again.`;
        throw new HalfboxError('INVALID_MODEL', message);
      }
      local.set(name, seen.has(name) ? builder.name(name) : name);
      seen.add(name);
    }
    const rename = (name: string): string => local.get(name) ?? outside(name);
    for (const value of [...graph.inputs, ...graph.outputs, ...graph.valueInfo]) {
      value.name = rename(value.name);
    }
    graph.initializers = new Map([...graph.initializers].map(([name, t]) => [rename(name), t]));
    for (const node of graph.nodes) {
      node.inputs = node.inputs.map(rename);
      node.outputs = node.outputs.map(rename);
      for (const inner of subgraphs(node)) visit(inner, rename);
    }
  };
  visit(model.graph, (name) => name);
}
