// The model as passes see it. Each part keeps the protobuf message that it came from as `source`,
// so that fields halfbox does not know survive. To change a tensor or an attribute, replace it.
import type * as Proto from 'onnx-buf';

export const DOMAIN = 'halfbox';
/** The version of the operators in docs/operators.md. */
export const OPSET = 1;

/** The values of ONNX's TensorProto.DataType that passes refer to. */
export const DataType = {
  float32: 1,
  uint8: 2,
  int8: 3,
  int32: 6,
  int64: 7,
  string: 8,
  bool: 9,
  float16: 10,
  float64: 11,
} as const;

export function isHalfOrSingle(type: number | undefined): type is number {
  return type === DataType.float32 || type === DataType.float16;
}

export function isFloat(type: number | undefined): type is number {
  return isHalfOrSingle(type) || type === DataType.float64;
}

/** Bytes that are computed when they are written, so that they need not be in memory twice. */
export interface DeferredBytes {
  readonly length: number;
  writeTo(target: Uint8Array): void;
}

export interface StoredTensor {
  readonly type: number;
  readonly dims: readonly number[];
  /** Little-endian. Absent when the data is external, or of a type that no pass reads. */
  readonly bytes?: Uint8Array;
  /** Where this is present, each reading of `bytes` computes them. */
  readonly deferred?: DeferredBytes;
  /** The fp32 values that a pass rounded to these. A kernel that packs its weights can use them. */
  readonly unrounded?: StoredTensor;
  readonly source?: Proto.TensorProto;
}

export interface AttributeValues {
  int: number;
  float: number;
  string: string;
  ints: readonly number[];
  floats: readonly number[];
  tensor: StoredTensor;
  graph: Graph;
  other: undefined;
}

export type Attribute = {
  [Kind in keyof AttributeValues]: {
    readonly kind: Kind;
    readonly value: AttributeValues[Kind];
    readonly source?: Proto.AttributeProto;
  };
}[keyof AttributeValues];

export interface Node {
  op: string;
  /** Empty for standard operators. */
  domain: string;
  name: string;
  /** An empty name is an optional input or output that is left out. */
  inputs: string[];
  outputs: string[];
  attributes: Map<string, Attribute>;
  /** Its documentation string, which is written to the file. */
  note?: string;
  source?: Proto.NodeProto;
}

export interface Value {
  name: string;
  /** Absent when undeclared, or not a tensor. */
  type?: number;
  /** A dynamic length is undefined. Changes to a parsed value's dims are not written back. */
  dims?: readonly (number | undefined)[];
  source?: Proto.ValueInfoProto;
}

export interface Graph {
  nodes: Node[];
  inputs: Value[];
  outputs: Value[];
  initializers: Map<string, StoredTensor>;
  valueInfo: Value[];
  source?: Proto.GraphProto;
}

/** An operator that the model defines for itself. */
export interface LocalFunction {
  source: Proto.FunctionProto;
  bytes: Uint8Array;
  opsets: ReadonlyMap<string, number>;
  defaults: ReadonlyMap<string, Attribute>;
  /** A copy of its nodes, for a call nested this deep. */
  newBody(depth: number): Node[];
  /** The whole message. Changes to it show in `bytes` and in later bodies. */
  editable(): Proto.FunctionProto;
}

export interface Model {
  graph: Graph;
  irVersion: number;
  opsets: Map<string, number>;
  readonly metadata: ReadonlyMap<string, string>;
  functions: LocalFunction[];
  source?: Proto.ModelProto;
}

export function attribute<Kind extends keyof AttributeValues>(
  node: Node,
  name: string,
  kind: Kind,
): AttributeValues[Kind] | undefined {
  const found = node.attributes.get(name);
  return found?.kind === kind ? (found.value as AttributeValues[Kind]) : undefined;
}

/** A boolean rather than a type guard, since a node that fails the test is still a node. */
export function isStandard(node: Node | undefined, ...ops: string[]): boolean {
  return node?.domain === '' && ops.includes(node.op);
}

export function isOurs(node: Node | undefined, op: string): boolean {
  return node?.domain === DOMAIN && node.op === op;
}

export function subgraphs(node: Node): Graph[] {
  // Every pass asks this of every node, mostly before the code is optimised.
  const graphs: Graph[] = [];
  node.attributes.forEach((item) => item.kind === 'graph' && graphs.push(item.value));
  return graphs;
}

/** The graph and all the graphs inside it. */
export function allGraphs(graph: Graph): Graph[] {
  return [graph, ...graph.nodes.flatMap(subgraphs).flatMap(allGraphs)];
}

/** A weight that is an input too is listed once. */
export function namesDefinedIn(graph: Graph): string[] {
  return [
    ...fedInputs(graph).map(({ name }) => name),
    ...graph.initializers.keys(),
    ...graph.nodes.flatMap(({ outputs }) => outputs).filter(Boolean),
  ];
}

/** Every value that a node reads, including those that its subgraphs take from outside. */
export function valuesRead(node: Node): string[] {
  const graphs = subgraphs(node);
  if (graphs.length === 0) return node.inputs.filter(Boolean);
  const captured = graphs.flatMap((graph) => {
    const local = new Set(namesDefinedIn(graph));
    const read = [...graph.nodes.flatMap(valuesRead), ...graph.outputs.map(({ name }) => name)];
    return read.filter((name) => !local.has(name));
  });
  return [...node.inputs.filter(Boolean), ...captured];
}

/** The inputs that a caller must feed. Old exporters list the weights as inputs too. */
export function fedInputs(graph: Graph): Value[] {
  return graph.inputs.filter(({ name }) => !graph.initializers.has(name));
}

export function nameOf(node: Node): string {
  return node.name || (node.outputs.find(Boolean) ?? node.op);
}

export function elementCount(dims: readonly number[]): number {
  return dims.reduce((count, length) => count * length, 1);
}
