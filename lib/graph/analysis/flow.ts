import { bodyInputs, carriedValues, resultsBehind } from '../../onnx/control-flow';
import {
  fedInputs,
  type Graph,
  isStandard,
  type Model,
  namesDefinedIn,
  type Node,
  subgraphs,
} from '../../onnx/ir';
import { Scope } from '../../onnx/scope';

/** `node` is absent where a value merely enters or leaves a subgraph. */
export interface Edge {
  from: string;
  to: string;
  node?: Node;
}

function append<Key, Item>(lists: Map<Key, Item[]>, key: Key, item: Item): void {
  if (!lists.get(key)?.push(item)) lists.set(key, [item]);
}

/** Follows values through a whole model, into and out of subgraphs. It needs unique names. */
export class Flow {
  /** Every node, with those of a subgraph just before the node that holds it. */
  readonly nodes: Node[] = [];
  readonly #scopes = new Map<Node, Scope>();
  readonly #edgesFrom = new Map<string, Edge[]>();
  readonly #edgesTo = new Map<string, Edge[]>();
  readonly #types = new Map<string, number | undefined>();
  readonly #readers = new Map<string, Node[]>();
  readonly #results = new Set<string>();

  constructor(readonly root: Scope) {
    this.#add(root);
  }

  #link(from: string | undefined, to: string, node?: Node): void {
    if (!from || !to) return;
    append(this.#edgesFrom, from, { from, to, node });
    append(this.#edgesTo, to, { from, to, node });
  }

  #add(scope: Scope): void {
    const { graph } = scope;
    for (const name of namesDefinedIn(graph)) this.#types.set(name, scope.type(name));
    for (const { name } of graph.outputs) this.#results.add(name);
    for (const node of graph.nodes) {
      for (const inner of subgraphs(node)) this.#addSubgraph(node, inner, scope);
      this.nodes.push(node);
      this.#scopes.set(node, scope);
      for (const name of node.inputs) append(this.#readers, name, node);
      node.outputs.forEach((name, position) => {
        const results = resultsBehind(node, position);
        for (const [, result] of results) this.#link(result.name, name);
        // A few of the inputs stand for all, where linking every pair would be quadratic.
        const inputs = position < 8 ? node.inputs : node.inputs.slice(0, 8);
        if (results.length === 0) for (const input of inputs) this.#link(input, name, node);
      });
    }
  }

  #addSubgraph(node: Node, inner: Graph, scope: Scope): void {
    for (const [value, outer] of bodyInputs(node, inner)) this.#link(outer, value.name);
    for (const [output, input] of carriedValues(node, inner)) this.#link(output.name, input.name);
    this.#add(scope.child(inner));
  }

  scopeOf(node: Node): Scope {
    return this.#scopes.get(node)!;
  }

  type(name: string | undefined): number | undefined {
    return this.#types.get(name ?? '');
  }

  readers(name: string): readonly Node[] {
    return this.#readers.get(name) ?? [];
  }

  isReturned(name: string): boolean {
    return this.#results.has(name);
  }

  /** Whether one node reads the value, and no graph returns it. */
  isReadOnce(name: string): boolean {
    return this.readers(name).length === 1 && !this.isReturned(name);
  }

  /** The given values, and those that they reach along edges that pass the test. */
  forward(names: Iterable<string>, follows: (edge: Edge) => boolean): Set<string> {
    const reached = new Set(names);
    for (const name of reached) {
      for (const edge of this.#edgesFrom.get(name) ?? []) if (follows(edge)) reached.add(edge.to);
    }
    return reached;
  }

  backward(names: Iterable<string>, follows: (edge: Edge) => boolean): Set<string> {
    const reached = new Set(names);
    for (const name of reached) {
      for (const edge of this.#edgesTo.get(name) ?? []) if (follows(edge)) reached.add(edge.from);
    }
    return reached;
  }

  /** The values whose contents, and not merely shapes, depend on the given ones. */
  dependents(names: Iterable<string>): Set<string> {
    return this.forward(names, carriesContents);
  }

  /** The values whose contents depend on what the caller feeds. */
  signal(): Set<string> {
    return this.dependents(fedInputs(this.root.graph).map(({ name }) => name));
  }

  outputsOf(test: (node: Node) => boolean): string[] {
    return this.nodes.filter(test).flatMap(({ outputs }) => outputs);
  }
}

export function carriesContents({ node }: Edge): boolean {
  return !isStandard(node, 'Shape', 'Size');
}

export const flowOf = (model: Model): Flow => new Flow(new Scope(model));
