import type * as Proto from 'onnx-buf';
import type { Attribute, Graph, Model, Node, StoredTensor, Value } from './ir';
import { AttributeType, loadProtobuf, type Protobuf } from './protobuf';

/** Updates each part's source message where it has one, and creates a message where it has not. */
class Encoder {
  readonly #onnx: Protobuf['onnx'];
  readonly #create: Protobuf['protobuf']['create'];

  constructor({ onnx, protobuf }: Protobuf) {
    this.#onnx = onnx;
    this.#create = protobuf.create;
  }

  model(model: Model): Proto.ModelProto {
    const { ModelProtoSchema, OperatorSetIdProtoSchema } = this.#onnx;
    const metadataProps = [...model.metadata].map(([key, value]) => ({ key, value }));
    const message = model.source ?? this.#create(ModelProtoSchema, { metadataProps });
    message.irVersion = BigInt(model.irVersion);
    message.graph = this.#graph(model.graph);
    message.opsetImport = [...model.opsets].map(([domain, version]) =>
      this.#create(OperatorSetIdProtoSchema, { domain, version: BigInt(version) }),
    );
    return message;
  }

  #graph(graph: Graph): Proto.GraphProto {
    const message = graph.source ?? this.#create(this.#onnx.GraphProtoSchema, { name: 'graph' });
    message.node = graph.nodes.map((node) => this.#node(node));
    message.input = graph.inputs.map((value) => this.#value(value));
    message.output = graph.outputs.map((value) => this.#value(value));
    message.valueInfo = graph.valueInfo.map((value) => this.#value(value));
    message.initializer = [...graph.initializers].map(([name, tensor]) =>
      Object.assign(this.#tensor(tensor), { name }),
    );
    return message;
  }

  #node(node: Node): Proto.NodeProto {
    const message = node.source ?? this.#create(this.#onnx.NodeProtoSchema);
    message.opType = node.op;
    if (message.domain !== node.domain) message.domain = node.domain;
    if (message.name !== node.name) message.name = node.name;
    message.input = node.inputs;
    message.output = node.outputs;
    message.attribute = [...node.attributes].map(([name, item]) => this.#attribute(name, item));
    return message;
  }

  #attribute(name: string, attribute: Attribute): Proto.AttributeProto {
    const { kind, value, source } = attribute;
    if (source && kind !== 'graph') return source;
    const message = source ?? this.#create(this.#onnx.AttributeProtoSchema, { name });
    if (kind !== 'other') Object.assign(message, { type: AttributeType[kind] });
    if (kind === 'int') message.i = BigInt(value);
    else if (kind === 'float') message.f = value;
    else if (kind === 'string') message.s = new TextEncoder().encode(value);
    else if (kind === 'ints') message.ints = value.map(BigInt);
    else if (kind === 'floats') message.floats = [...value];
    else if (kind === 'tensor') message.t = this.#tensor(value);
    else if (kind === 'graph') message.g = this.#graph(value);
    return message;
  }

  #tensor({ type, dims, bytes, source }: StoredTensor): Proto.TensorProto {
    const rawData = bytes as Uint8Array<ArrayBuffer> | undefined;
    const fields = { dataType: type, dims: dims.map(BigInt), rawData };
    return source ?? this.#create(this.#onnx.TensorProtoSchema, fields);
  }

  #value({ name, type, dims, source }: Value): Proto.ValueInfoProto {
    const message = source ?? this.#create(this.#onnx.ValueInfoProtoSchema);
    message.name = name;
    if (type === undefined) return message;
    if (message.type?.value.case === 'tensorType') {
      message.type.value.value.elemType = type;
      return message;
    }
    const dim = dims?.map((length) =>
      length === undefined ? {} : { value: { case: 'dimValue' as const, value: BigInt(length) } },
    );
    message.type = this.#create(this.#onnx.TypeProtoSchema, {
      value: { case: 'tensorType', value: { elemType: type, shape: dim && { dim } } },
    });
    return message;
  }
}

export async function encodeModel(model: Model): Promise<Uint8Array> {
  const library = await loadProtobuf();
  const message = new Encoder(library).model(model);
  return library.protobuf.toBinary(library.onnx.ModelProtoSchema, message);
}
