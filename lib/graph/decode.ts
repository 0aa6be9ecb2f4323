import type * as Proto from 'onnx-buf';
import { HalfboxError, messageOf } from '../errors';
import {
  type Attribute,
  DataType,
  type Graph,
  type Model,
  type Node,
  type StoredTensor,
  type Value,
} from './ir';
import { AttributeType, loadProtobuf } from './protobuf';

function packTypedFields(tensor: Proto.TensorProto): ArrayBufferView | undefined {
  switch (tensor.dataType) {
    case DataType.float32:
      return new Float32Array(tensor.floatData);
    case DataType.float64:
      return new Float64Array(tensor.doubleData);
    case DataType.float16:
      return new Uint16Array(tensor.int32Data);
    case DataType.int32:
      return new Int32Array(tensor.int32Data);
    case DataType.int64:
      return new BigInt64Array(tensor.int64Data);
    case DataType.uint8:
    case DataType.bool:
      return new Uint8Array(tensor.int32Data);
    default:
      return undefined;
  }
}

function toTensor(source: Proto.TensorProto): StoredTensor {
  const tensor = { type: source.dataType, dims: source.dims.map(Number), source };
  if (source.externalData.length > 0) return tensor;
  if (source.rawData.length > 0) return { ...tensor, bytes: source.rawData };
  const packed = packTypedFields(source);
  return { ...tensor, bytes: packed && new Uint8Array(packed.buffer) };
}

function toAttribute(source: Proto.AttributeProto): Attribute {
  if (source.g) return { kind: 'graph', value: toGraph(source.g), source };
  if (source.t) return { kind: 'tensor', value: toTensor(source.t), source };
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

function toNode(source: Proto.NodeProto): Node {
  return {
    op: source.opType,
    domain: toDomain(source.domain),
    name: source.name,
    inputs: source.input,
    outputs: source.output,
    attributes: new Map(source.attribute.map((item) => [item.name, toAttribute(item)])),
    source,
  };
}

function toValue(source: Proto.ValueInfoProto): Value {
  const type = source.type?.value;
  if (type?.case !== 'tensorType') return { name: source.name, source };
  const dims = type.value.shape?.dim.map(({ value }) =>
    value.case === 'dimValue' && value.value >= 0n ? Number(value.value) : undefined,
  );
  return { name: source.name, type: type.value.elemType || undefined, dims, source };
}

function toGraph(source: Proto.GraphProto): Graph {
  return {
    nodes: source.node.map(toNode),
    inputs: source.input.map(toValue),
    outputs: source.output.map(toValue),
    initializers: new Map(source.initializer.map((tensor) => [tensor.name, toTensor(tensor)])),
    valueInfo: source.valueInfo.map(toValue),
    source,
  };
}

export async function decodeModel(bytes: Uint8Array): Promise<Model> {
  const { protobuf, onnx } = await loadProtobuf();
  const notOnnx = (reason: string): HalfboxError =>
    new HalfboxError(
      'INVALID_MODEL',
      `The model (${bytes.length} bytes) is not a complete ONNX file: ${reason}. ` +
        'Export or download it again.',
    );
  if (new TextDecoder().decode(bytes.subarray(4, 8)) === 'ORTM') {
    const message = 'The model is in the .ort format. Give the .onnx file that it was made from.';
    throw new HalfboxError('UNSUPPORTED_MODEL', message);
  }
  let source: Proto.ModelProto;
  try {
    source = protobuf.fromBinary(onnx.ModelProtoSchema, bytes);
  } catch (error) {
    throw notOnnx(messageOf(error));
  }
  if (!source.graph) throw notOnnx('it holds no graph');
  return {
    graph: toGraph(source.graph),
    irVersion: Number(source.irVersion),
    opsets: new Map(source.opsetImport.map((set) => [toDomain(set.domain), Number(set.version)])),
    metadata: new Map(source.metadataProps.map(({ key, value }) => [key, value])),
    source,
  };
}
