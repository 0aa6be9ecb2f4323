import { bodyInputs, resultsBehind } from './control-flow';
import { outputTypes } from './element-types';
import {
  attribute,
  DataType,
  elementCount,
  type Graph,
  isFloat,
  isStandard,
  type Model,
  type Node,
  type StoredTensor,
  subgraphs,
  valuesRead,
} from './ir';
import { signatureOf, wider } from './signatures';
import { numbersOf, storedTensor } from './stored-tensor';

interface Entry {
  scope: Scope;
  node?: Node;
  type?: number;
  constant?: StoredTensor;
  origin?: string;
}

function constantOf(node: Node): StoredTensor | undefined {
  const [only] = node.attributes.values();
  if (only?.kind === 'tensor') return only.value;
  if (only?.kind === 'int') return storedTensor(DataType.int64, [], [only.value]);
  if (only?.kind === 'float') return storedTensor(DataType.float32, [], [only.value]);
  if (only?.kind !== 'ints' && only?.kind !== 'floats') return undefined;
  const type = only.kind === 'ints' ? DataType.int64 : DataType.float32;
  return storedTensor(type, [only.value.length], only.value);
}

/**
 * What each name means inside one graph, with the graphs around it. It needs the nodes in order,
 * and describes the model as it was when the scope was made.
 */
export class Scope {
  readonly #entries = new Map<string, Entry>();
  readonly #children = new Map<Graph, Scope>();

  constructor(
    readonly model: Model,
    readonly graph: Graph = model.graph,
    readonly parent?: Scope,
    holder?: Node,
  ) {
    for (const [name, constant] of graph.initializers) {
      this.#entries.set(name, { scope: this, type: constant.type, constant });
    }
    const starts = new Map(holder && bodyInputs(holder, graph));
    for (const input of graph.inputs) {
      const stored = graph.initializers.get(input.name);
      // From IR version 4, an initializer that is also an input is only a default.
      if (model.irVersion < 4 && stored) continue;
      const type = stored?.type ?? wider(parent?.type(starts.get(input)), input.type);
      this.#entries.set(input.name, { scope: this, type });
    }
    const declared = new Map([...graph.valueInfo, ...graph.outputs].map((v) => [v.name, v.type]));
    for (const node of graph.nodes) {
      for (const inner of subgraphs(node)) {
        this.#children.set(inner, new Scope(model, inner, this, node));
      }
      const types = this.#inferTypes(node);
      node.outputs.forEach((name, index) => {
        if (!name) return;
        const type = types[index] ?? declared.get(name);
        const input = node.inputs[0];
        const castsFloat = isStandard(node, 'Cast') && isFloat(type) && isFloat(this.type(input));
        const keepsValues = castsFloat || isStandard(node, 'Identity');
        const origin = keepsValues ? this.beforeCasts(input) : name;
        this.#entries.set(name, {
          scope: this,
          node,
          type,
          constant: this.#inferConstant(node),
          origin,
        });
      });
    }
  }

  #inferTypes(node: Node): (number | undefined)[] {
    if (!isStandard(node, 'If', 'Loop', 'Scan')) {
      return outputTypes(node, signatureOf(node, this.model.opsets), (name) => this.type(name));
    }
    return node.outputs.map((_, position) =>
      resultsBehind(node, position)
        .map(([graph, { name }]) => this.child(graph).type(name))
        .reduce(wider, undefined),
    );
  }

  #inferConstant(node: Node): StoredTensor | undefined {
    if (isStandard(node, 'Identity')) return this.constant(node.inputs[0]);
    return isStandard(node, 'Constant') ? constantOf(node) : undefined;
  }

  #find(name: string | undefined): Entry | undefined {
    return name ? (this.#entries.get(name) ?? (this.parent && this.parent.#find(name))) : undefined;
  }

  /** This scope and all the scopes inside it. */
  all(): Scope[] {
    return [this, ...[...this.#children.values()].flatMap((child) => child.all())];
  }

  /** Looks in this graph and in all the graphs inside it. */
  findNodes(test: (node: Node) => boolean): { scope: Scope; node: Node }[] {
    return this.all().flatMap((scope) =>
      scope.graph.nodes.filter(test).map((node) => ({ scope, node })),
    );
  }

  /** Looks at one node of this graph, and in the graphs inside it. */
  within(node: Node, test: (node: Node) => boolean): { scope: Scope; node: Node }[] {
    const inner = subgraphs(node).flatMap((graph) => this.child(graph).findNodes(test));
    return test(node) ? [{ scope: this, node }, ...inner] : inner;
  }

  child(graph: Graph): Scope {
    return this.#children.get(graph)!;
  }

  /** The scope in which a name is defined. */
  owner(name: string): Scope | undefined {
    return this.#find(name)?.scope;
  }

  producer(name: string | undefined): Node | undefined {
    return this.#find(name)?.node;
  }

  /** The producer, if it is a standard operator of this type. */
  producerOfType(name: string | undefined, op: string): Node | undefined {
    const node = this.producer(name);
    return isStandard(node, op) ? node : undefined;
  }

  type(name: string | undefined): number | undefined {
    return this.#find(name)?.type;
  }

  constant(name: string | undefined): StoredTensor | undefined {
    return this.#find(name)?.constant;
  }

  /** Follows a value back through nodes that change at most its float precision. */
  beforeCasts(name: string | undefined): string | undefined {
    return this.#find(name)?.origin ?? name;
  }

  /** A small constant's values, seen through the Casts and Unsqueezes that exporters leave on it. */
  numbers(name: string | undefined): number[] | undefined {
    for (let steps = 0; steps < 16; steps++) {
      const constant = this.constant(name);
      if (constant) {
        const values = elementCount(constant.dims) <= 1024 ? numbersOf(constant) : undefined;
        return values && Array.from(values);
      }
      const node = this.producer(name);
      const keepsValues = isFloat(this.type(name)) || !isFloat(this.type(node?.inputs[0]));
      if (!isStandard(node, 'Cast', 'Unsqueeze', 'Identity') || !keepsValues) return undefined;
      name = node?.inputs[0];
    }
    return undefined;
  }

  scalar(name: string | undefined): number | undefined {
    const values = this.numbers(name);
    return values?.length === 1 ? values[0] : undefined;
  }

  /** The axes of a Squeeze, an Unsqueeze or a reduction: an attribute, or later an input. */
  axes(node: Node): readonly number[] | undefined {
    return attribute(node, 'axes', 'ints') ?? this.numbers(node.inputs[1]);
  }

  /**
   * The nodes that the values depend on, depth first and in input order. It includes a node where
   * `stopAt` holds but does not look behind it, nor inside subgraphs.
   */
  upstream(names: readonly (string | undefined)[], stopAt?: (node: Node) => boolean): Set<Node> {
    const found = new Set<Node>();
    const pending = names.toReversed();
    while (pending.length > 0) {
      const node = this.producer(pending.pop());
      if (!node || found.has(node)) continue;
      found.add(node);
      if (stopAt?.(node)) continue;
      for (const name of valuesRead(node).reverse()) pending.push(name);
    }
    return found;
  }
}
