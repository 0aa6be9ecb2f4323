import { outputType } from './element-types';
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
import { numbersOf, storedTensor } from './stored-tensor';

interface Entry {
  scope: Scope;
  node?: Node;
  type?: number;
  constant?: StoredTensor;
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
  ) {
    for (const [name, constant] of graph.initializers) {
      this.#entries.set(name, { scope: this, type: constant.type, constant });
    }
    for (const { name, type } of graph.inputs) {
      // From IR version 4, an initializer that is also an input is only a default.
      if (model.irVersion < 4 && graph.initializers.has(name)) continue;
      this.#entries.set(name, { scope: this, type });
    }
    const declared = new Map([...graph.valueInfo, ...graph.outputs].map((v) => [v.name, v.type]));
    for (const node of graph.nodes) {
      for (const inner of subgraphs(node)) this.#children.set(inner, new Scope(model, inner, this));
      node.outputs.forEach((name, index) => {
        if (!name) return;
        const type = this.#inferType(node, index) ?? declared.get(name);
        this.#entries.set(name, { scope: this, node, type, constant: this.#inferConstant(node) });
      });
    }
  }

  #inferType(node: Node, index: number): number | undefined {
    const body = attribute(node, 'then_branch', 'graph') ?? attribute(node, 'body', 'graph');
    if (!body || !isStandard(node, 'If', 'Loop', 'Scan')) {
      return outputType(node, index, (name) => this.type(name));
    }
    // A Loop's body returns its condition first.
    return this.child(body).type(body.outputs[index + Number(node.op === 'Loop')]?.name);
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
    for (;;) {
      const node = this.producer(name);
      const input = node?.inputs[0];
      const floatCast = isFloat(this.type(name)) && isFloat(this.type(input));
      if (!isStandard(node, 'Identity') && !(isStandard(node, 'Cast') && floatCast)) return name;
      name = input;
    }
  }

  /** A small constant's values, seen through the Casts and Unsqueezes that exporters leave on it. */
  numbers(name: string | undefined): number[] | undefined {
    for (;;) {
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

  /** The values of this graph whose contents, and not merely shapes, depend on the given ones. */
  downstream(names: Iterable<string>): Set<string> {
    const reached = new Set(names);
    for (const node of this.graph.nodes) {
      if (isStandard(node, 'Shape', 'Size')) continue;
      if (!valuesRead(node).some((name) => reached.has(name))) continue;
      for (const name of node.outputs) if (name) reached.add(name);
    }
    return reached;
  }
}
