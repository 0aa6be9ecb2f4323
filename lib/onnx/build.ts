// Making new nodes and names.
import {
  allGraphs,
  type Attribute,
  DOMAIN,
  type Graph,
  type Model,
  type Node,
  type StoredTensor,
} from './ir';
import { storedTensor } from './stored-tensor';

export const int = (value: number): Attribute => ({ kind: 'int', value });
export const ints = (value: readonly number[]): Attribute => ({ kind: 'ints', value });
export const float = (value: number): Attribute => ({ kind: 'float', value });
export const floats = (value: readonly number[]): Attribute => ({ kind: 'floats', value });
export const text = (value: string): Attribute => ({ kind: 'string', value });
export const tensor = (value: StoredTensor): Attribute => ({ kind: 'tensor', value });

export type Attributes = Record<string, Attribute>;

export function makeNode(
  op: string,
  inputs: string[],
  outputs: string[],
  attributes: Attributes = {},
  domain = '',
): Node {
  return { op, domain, name: '', inputs, outputs, attributes: new Map(Object.entries(attributes)) };
}

export function makeModel(graph: Partial<Graph>, opset: number): Model {
  return {
    graph: { nodes: [], inputs: [], outputs: [], initializers: new Map(), valueInfo: [], ...graph },
    irVersion: 8,
    opsets: new Map([['', opset]]),
    metadata: new Map(),
    functions: [],
  };
}

/** Collects new nodes, with names that nothing else in the model has. */
export class Builder {
  readonly #taken = new Set<string>();
  #serial = 0;
  #nodes: Node[] = [];

  constructor(model: Model) {
    for (const graph of allGraphs(model.graph)) {
      for (const { name } of [...graph.inputs, ...graph.valueInfo]) this.#taken.add(name);
      for (const name of graph.initializers.keys()) this.#taken.add(name);
      for (const node of graph.nodes) {
        for (const name of [node.name, ...node.outputs]) this.#taken.add(name);
      }
    }
  }

  name(hint: string): string {
    let name = `${DOMAIN}/${hint}`;
    while (this.#taken.has(name)) name = `${DOMAIN}/${hint}_${++this.#serial}`;
    this.#taken.add(name);
    return name;
  }

  node(
    op: string,
    inputs: string[],
    outputs: string[],
    attributes?: Attributes,
    domain = '',
  ): Node {
    const node = { ...makeNode(op, inputs, outputs, attributes, domain), name: this.name(op) };
    this.#nodes.push(node);
    return node;
  }

  /** Adds a standard node and returns its one output. */
  value(op: string, inputs: string[], attributes?: Attributes): string {
    const output = this.name(op.toLowerCase());
    this.node(op, inputs, [output], attributes);
    return output;
  }

  /** A node rather than an initializer, which below IR version 4 would have to be an input too. */
  constant(type: number, dims: number[], values: number[]): string {
    return this.value('Constant', [], { value: tensor(storedTensor(type, dims, values)) });
  }

  cast(input: string, type: number): string {
    return this.value('Cast', [input], { to: int(type) });
  }

  /** Hands over the nodes made since the last call. */
  take(): Node[] {
    const nodes = this.#nodes;
    this.#nodes = [];
    return nodes;
  }
}
