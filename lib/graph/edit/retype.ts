// Moves chosen nodes between fp16 and fp32, and then makes the graph obey every type constraint:
// it converts constants, adds Casts and corrects declarations, in subgraphs too.
import { Builder, int, tensor } from '../../onnx/build';
import { bodyInputs, carriedValues, resultsBehind } from '../../onnx/control-flow';
import { bindPorts, outputTypes } from '../../onnx/element-types';
import {
  attribute,
  DataType,
  type Graph,
  isHalfOrSingle,
  isStandard,
  type Node,
  subgraphs,
  type Value,
} from '../../onnx/ir';
import { renameValues } from '../../onnx/rename';
import type { Scope } from '../../onnx/scope';
import { declaredContents, elementOf } from '../../onnx/sequences';
import { forbidsHalf, isShared, signatureOf, wider } from '../../onnx/signatures';
import { convertTensor } from '../../onnx/stored-tensor';
import { type ConstantRole, convertConstant } from './convert-constant';

const { float16, float32 } = DataType;

/** The precision in which a node should compute, or nothing for one that keeps its own. */
export type Wanted = (node: Node) => number | undefined;

export interface Retyped {
  /** Nodes that were given a converted input. */
  nodes: Node[];
  /** Values whose declared type was not their real one. */
  declarations: string[];
}

/** Converted values that the nodes of one graph, and those inside it, can read. */
class Conversions {
  readonly made = new Map<string, string>();

  constructor(
    readonly scope: Scope,
    readonly outer?: Conversions,
  ) {}

  find(key: string): string | undefined {
    return this.made.get(key) ?? this.outer?.find(key);
  }
}

class Retyper {
  readonly result: Retyped = { nodes: [], declarations: [] };
  readonly #builder: Builder;
  readonly #types = new Map<string | undefined, number | undefined>();
  readonly #typeOf = (name: string | undefined): number | undefined => this.#types.get(name);

  constructor(
    readonly root: Scope,
    readonly wanted: Wanted,
  ) {
    this.#builder = new Builder(root.model);
  }

  run(): Retyped {
    const { graph } = this.root;
    for (const { name, type } of graph.inputs) this.#types.set(name, type);
    this.#visitNodes(new Conversions(this.root));

    // The model's outputs keep their names and declared types.
    const produced = new Set(graph.nodes.flatMap(({ outputs }) => outputs));
    const inner = new Map<string, string>();
    for (const { name, type } of graph.outputs) {
      const actual = this.#typeOf(name);
      if (!isHalfOrSingle(type) || !isHalfOrSingle(actual) || actual === type) continue;
      if (!produced.has(name) || inner.has(name)) continue;
      inner.set(name, this.#builder.name(name));
      this.#builder.node('Cast', [inner.get(name)!], [name], { to: int(type) });
      this.#types.set(name, type);
      this.result.declarations.push(name);
    }
    renameValues(graph, inner);
    graph.nodes = graph.nodes.concat(this.#builder.take());
    this.#redeclare([...graph.inputs, ...graph.outputs, ...graph.valueInfo]);
    return this.result;
  }

  #redeclare(values: Value[]): void {
    for (const value of values) {
      const actual = this.#typeOf(value.name);
      const contents = elementOf(actual) && declaredContents(value.source?.type);
      if (contents && contents.elemType !== elementOf(actual))
        contents.elemType = elementOf(actual)!;
      else if (value.type && actual && !elementOf(actual) && value.type !== actual)
        value.type = actual;
      else continue;
      this.result.declarations.push(value.name);
    }
  }

  #visitNodes(conversions: Conversions): void {
    const { graph } = conversions.scope;
    for (const [name, { type }] of graph.initializers) this.#types.set(name, type);
    graph.nodes = graph.nodes.flatMap((node) => {
      const isControlFlow = isStandard(node, 'If', 'Loop', 'Scan');
      const types = isControlFlow
        ? this.#visitControlFlow(node, conversions)
        : this.#visitNode(node, conversions);
      node.outputs.forEach((name, i) => {
        this.#types.set(name, name ? (types[i] ?? conversions.scope.type(name)) : undefined);
      });
      return [...this.#builder.take(), node];
    });
  }

  #visitNode(node: Node, conversions: Conversions): (number | undefined)[] {
    const { scope } = conversions;
    for (const graph of subgraphs(node)) this.#visitForeignGraph(graph, conversions);
    const signature = signatureOf(node, scope.model.opsets);
    const wanted = node.op.includes('Sequence') ? undefined : this.wanted(node);
    if (wanted) retypeAttributes(node, wanted);

    // A node that only measures or casts its input reads it in any precision.
    const takesAny = isStandard(node, 'Shape', 'Size', 'Cast');
    const typeOf = takesAny ? this.#typeOf : scope.type.bind(scope);
    const bound = signature ? bindPorts(node, signature, typeOf) : new Map<string, number>();
    node.inputs.forEach((name, position) => {
      // In a valid graph, a value from an unknown operator has the type of those beside it.
      const beside = bound.get(signature?.input(position) ?? '');
      if (wanted && name && this.#typeOf(name) === undefined) this.#types.set(name, beside);
    });
    for (const [port, type] of bound) {
      const isRegion = isStandard(node, 'Resize') && port === signature?.input(1);
      const isFree = isHalfOrSingle(type) && !forbidsHalf(port) && !takesAny && !isRegion;
      if (wanted && isFree) bound.set(port, wanted);
    }
    const inputs = node.inputs.map((name, position) => {
      const port = signature?.input(position) ?? '?';
      if (forbidsHalf(port)) return this.#convert(name, float32, conversions, 'setting');
      const role = isStandard(node, 'Conv') && position === 1 ? 'kernels' : 'other';
      return this.#convert(
        name,
        isShared(port) ? bound.get(port) : typeOf(name),
        conversions,
        role,
      );
    });
    this.#rewire(node, inputs);
    return outputTypes(node, signature, this.#typeOf, bound);
  }

  #rewire(node: Node, inputs: string[]): void {
    if (inputs.some((name, i) => name !== node.inputs[i])) this.result.nodes.push(node);
    node.inputs = inputs;
  }

  /** Nothing is known of how such a graph is called, so its inputs and outputs stay as they are. */
  #visitForeignGraph(graph: Graph, outer: Conversions): void {
    const inner = new Conversions(outer.scope.child(graph), outer);
    for (const { name, type } of graph.inputs) this.#types.set(name, type);
    this.#visitNodes(inner);
    for (const output of graph.outputs) this.#returnAs(output, output.type, inner);
    this.#redeclare(graph.valueInfo);
  }

  #visitControlFlow(node: Node, outer: Conversions): (number | undefined)[] {
    const bodies = new Map<Graph, Conversions>();
    for (const graph of subgraphs(node)) {
      const inner = new Conversions(outer.scope.child(graph), outer);
      bodies.set(graph, inner);
      for (const [{ name }, start] of bodyInputs(node, graph)) {
        this.#types.set(name, wider(inner.scope.type(name), this.#typeOf(start)));
      }
      this.#visitNodes(inner);
      for (const [output, input] of carriedValues(node, graph)) {
        this.#returnAs(output, this.#typeOf(input.name), inner);
      }
    }
    const types = node.outputs.map((_, position) => {
      const results = resultsBehind(node, position);
      const type = results.map(([, { name }]) => this.#typeOf(name)).reduce(wider, undefined);
      for (const [graph, result] of results) this.#returnAs(result, type, bodies.get(graph)!);
      return type;
    });
    for (const graph of bodies.keys()) {
      this.#redeclare([...graph.inputs, ...graph.outputs, ...graph.valueInfo]);
    }
    const [body] = bodies.keys();
    const firstStart = node.inputs.length - (body?.inputs.length ?? 0);
    const inputs = node.inputs.map((name, i) =>
      this.#convert(name, this.#typeOf(body?.inputs[i - firstStart]?.name), outer),
    );
    this.#rewire(node, inputs);
    return types;
  }

  #returnAs(output: Value, type: number | undefined, { scope }: Conversions): void {
    const actual = this.#typeOf(output.name);
    if (!isHalfOrSingle(type) || !isHalfOrSingle(actual) || actual === type) return;
    this.result.declarations.push(output.name);
    output.name = this.#builder.cast(output.name, type);
    this.#types.set(output.name, type);
    scope.graph.nodes.push(...this.#builder.take());
  }

  #convert(
    name: string,
    type: number | undefined,
    into: Conversions,
    role: ConstantRole = 'other',
  ): string {
    const actual = this.#typeOf(name);
    if (!isHalfOrSingle(type) || !isHalfOrSingle(actual) || actual === type) return name;
    const key = `${role} ${name}`;
    const converted = into.find(key) ?? this.#newConversion(name, type, into.scope, role);
    into.made.set(key, converted);
    this.#types.set(converted, type);
    return converted;
  }

  #newConversion(name: string, type: number, scope: Scope, role: ConstantRole): string {
    const constant = scope.constant(name);
    const stored = constant && convertConstant(constant, type, role);
    if (stored) {
      // Below IR version 4, an initializer would have to be an input too.
      if (scope.model.irVersion < 4) {
        return this.#builder.value('Constant', [], { value: tensor(stored) });
      }
      const twin = this.#builder.name(name);
      scope.graph.initializers.set(twin, stored);
      return twin;
    }
    // Widening what a Cast has just narrowed would keep its rounding.
    const source = type === float32 ? scope.producerOfType(name, 'Cast')?.inputs[0] : undefined;
    return source && this.#typeOf(source) === type
      ? source
      : this.#builder.cast(source ?? name, type);
  }
}

function retypeAttributes(node: Node, type: number): void {
  if (isStandard(node, 'Cast') && isHalfOrSingle(attribute(node, 'to', 'int'))) {
    node.attributes.set('to', int(type));
  }
  const filler = isStandard(node, 'ConstantOfShape') && attribute(node, 'value', 'tensor');
  if (filler && filler.type === float16) {
    node.attributes.set('value', tensor(convertTensor(filler, type) ?? filler));
  }
}

/** `root` must describe the model as it is, but for the types of its inputs, which may be new. */
export function retype(root: Scope, wanted: Wanted = () => undefined): Retyped {
  return new Retyper(root, wanted).run();
}
