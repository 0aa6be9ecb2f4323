import type * as Proto from 'onnx-buf';
import { HalfboxError, messageOf } from '../../base/errors';
import {
  type Attribute,
  DataType,
  type Graph,
  type LocalFunction,
  type Model,
  type Node,
  type StoredTensor,
  type Value,
} from '../ir';
import { refuseForeignFile } from './foreign-files';
import { checkModelSize, MAX_NESTING, MAX_NODES, pastLimit } from './limits';
import { AttributeType, isExternal, loadProtobuf, type Protobuf } from './protobuf';
import { Field, joinViews, splitMessage, Truncated, unpackHalves } from './wire';

function packTypedFields(tensor: Proto.TensorProto): ArrayBufferView | undefined {
  switch (tensor.dataType) {
    case DataType.float32:
      return new Float32Array(tensor.floatData.splice(0));
    case DataType.float64:
      return new Float64Array(tensor.doubleData.splice(0));
    case DataType.float16:
      return new Uint16Array(tensor.int32Data.splice(0));
    case DataType.int32:
      return new Int32Array(tensor.int32Data.splice(0));
    case DataType.int64:
      return new BigInt64Array(tensor.int64Data.splice(0));
    case DataType.uint8:
    case DataType.int8:
    case DataType.bool:
      return new Uint8Array(tensor.int32Data.splice(0));
    default:
      return undefined;
  }
}

function toPlainAttribute(source: Proto.AttributeProto): Attribute {
  switch (source.type as number) {
    case AttributeType.float:
      return { kind: 'float', value: source.f, source };
    case AttributeType.int:
      return { kind: 'int', value: Number(source.i), source };
    case AttributeType.string:
      return { kind: 'string', value: new TextDecoder().decode(source.s), source };
    case AttributeType.floats:
      return { kind: 'floats', value: source.floats, source };
    case AttributeType.ints:
      return { kind: 'ints', value: source.ints.map(Number), source };
    default:
      return { kind: 'other', value: undefined, source };
  }
}

function toDomain(name: string): string {
  return name === 'ai.onnx' ? '' : name;
}

function toOpsets(imports: Proto.OperatorSetIdProto[]): Map<string, number> {
  return new Map(imports.map(({ domain, version }) => [toDomain(domain), Number(version)]));
}

function toValue(source: Proto.ValueInfoProto): Value {
  const type = source.type?.value;
  if (type?.case !== 'tensorType') return { name: source.name, source };
  const dims = type.value.shape?.dim.map(({ value }) =>
    value.case === 'dimValue' && value.value >= 0n ? Number(value.value) : undefined,
  );
  return { name: source.name, type: type.value.elemType || undefined, dims, source };
}

class Decoder {
  readonly #onnx: Protobuf['onnx'];
  readonly #parse: Protobuf['protobuf']['fromBinary'];
  readonly #write: Protobuf['protobuf']['toBinary'];
  #nodeCount = 0;

  constructor({ onnx, protobuf }: Protobuf) {
    this.#onnx = onnx;
    this.#parse = protobuf.fromBinary;
    this.#write = protobuf.toBinary;
  }

  model(bytes: Uint8Array): Model {
    const { rest, graph, functions } = splitMessage(bytes, Field.model);
    const source = this.#parse(this.#onnx.ModelProtoSchema, rest);
    if (graph.length === 0) throw new Error('it holds no graph');
    if (source.opsetImport.length === 0) {
      throw new Error('it names no operator set, so it may be truncated');
    }
    return {
      graph: this.#graph(joinViews(graph), 0),
      irVersion: Number(source.irVersion),
      opsets: toOpsets(source.opsetImport),
      metadata: new Map(source.metadataProps.map(({ key, value }) => [key, value])),
      functions: functions.map((each) => this.#function(each)),
      source,
    };
  }

  #function(bytes: Uint8Array): LocalFunction {
    const { rest, nodes } = splitMessage(bytes, Field.function);
    const source = this.#parse(this.#onnx.FunctionProtoSchema, rest);
    const defaults = source.attributeProto.map((a) => [a.name, toPlainAttribute(a)] as const);
    const schema = this.#onnx.FunctionProtoSchema;
    let whole: Proto.FunctionProto | undefined;
    const current = (): Uint8Array => (whole ? this.#write(schema, whole) : bytes);
    return {
      source,
      get bytes() {
        return current();
      },
      opsets: toOpsets(source.opsetImport),
      defaults: new Map(defaults),
      newBody: (depth) =>
        this.#nodes(whole ? splitMessage(current(), Field.function).nodes : nodes, depth),
      editable: () => (whole ??= this.#parse(schema, bytes)),
    };
  }

  #graph(bytes: Uint8Array, depth: number): Graph {
    const { rest, nodes, initializers } = splitMessage(bytes, Field.graph);
    const decodedNodes = this.#nodes(nodes, depth);
    const source = this.#parse(this.#onnx.GraphProtoSchema, rest);
    const tensors = initializers.map((each) => this.#tensor(each));
    return {
      nodes: decodedNodes,
      inputs: source.input.map(toValue),
      outputs: source.output.map(toValue),
      initializers: new Map(tensors.map((tensor) => [tensor.source!.name, tensor])),
      valueInfo: source.valueInfo.map(toValue),
      source,
    };
  }

  #nodes(encoded: Uint8Array[], depth: number): Node[] {
    if (depth > MAX_NESTING) throw pastLimit('nests its graphs too deep', MAX_NESTING);
    this.#nodeCount += encoded.length;
    if (this.#nodeCount > MAX_NODES) throw pastLimit('has too many nodes', MAX_NODES);
    return encoded.map((bytes) => {
      const { rest, attributes } = splitMessage(bytes, Field.node);
      const source = this.#parse(this.#onnx.NodeProtoSchema, rest);
      const decoded = attributes.map((each) => this.#attribute(each, depth));
      return {
        op: source.opType,
        domain: toDomain(source.domain),
        name: source.name,
        inputs: source.input,
        outputs: source.output,
        attributes: new Map(decoded.map((item) => [item.source!.name, item])),
        ...(source.docString && { note: source.docString }),
        source,
      };
    });
  }

  #attribute(bytes: Uint8Array, depth: number): Attribute {
    const { rest, tensor, graph } = splitMessage(bytes, Field.attribute);
    const source = this.#parse(this.#onnx.AttributeProtoSchema, rest);
    if (graph[0]) return { kind: 'graph', value: this.#graph(joinViews(graph), depth + 1), source };
    if (tensor[0]) return { kind: 'tensor', value: this.#tensor(joinViews(tensor)), source };
    return toPlainAttribute(source);
  }

  /** Data that ends up in `bytes` is taken out of `source`. */
  #tensor(encoded: Uint8Array): StoredTensor {
    const { rest, raw, floats, int32s } = splitMessage(encoded, Field.tensor);
    let source = this.#parse(this.#onnx.TensorProtoSchema, rest);
    const { dataType: type } = source;
    let bytes = raw.at(-1);
    if (isExternal(source)) bytes = undefined;
    else if (type === DataType.float32 && floats[0]) bytes = joinViews(floats);
    else if (type === DataType.float16 && int32s[0]) {
      bytes = new Uint8Array(unpackHalves(joinViews(int32s)).buffer);
    } else if (!bytes?.length) {
      source = this.#parse(this.#onnx.TensorProtoSchema, encoded);
      const packed = packTypedFields(source);
      bytes = packed && new Uint8Array(packed.buffer);
    }
    return { type, dims: source.dims.map(Number), bytes, source };
  }
}

/** Weights are views of `bytes`, which must stay as they are. */
export async function decodeModel(bytes: Uint8Array): Promise<Model> {
  refuseForeignFile(bytes);
  checkModelSize(bytes.length);
  const decoder = new Decoder(await loadProtobuf());
  try {
    return decoder.model(bytes);
  } catch (error) {
    if (error instanceof HalfboxError) throw error;
    // Every exporter writes the IR version first. Other bytes look cut short by mere chance.
    const fault =
      error instanceof Truncated && bytes[0] === 0x08
        ? `is truncated: at least ${error.missing} more bytes should follow`
        : `is not a complete ONNX file: ${messageOf(error)}`;
    const message = `The model (${bytes.length} bytes) ${fault}. Export or download it again.`;
    throw new HalfboxError('INVALID_MODEL', message);
  }
}
