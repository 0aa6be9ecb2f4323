import type * as Proto from 'onnx-buf';
import type { Attribute, Graph, Model, Node, StoredTensor, Value } from '../ir';
import { checkModelSize } from './limits';
import { AttributeType, loadProtobuf, type Protobuf } from './protobuf';
import { Field, field, flatten, type Pieces, sequence } from './wire';

/** Updates each part's source message where it has one, and creates a message where it has not. */
class Encoder {
  readonly #onnx: Protobuf['onnx'];
  readonly #create: Protobuf['protobuf']['create'];
  readonly #write: Protobuf['protobuf']['toBinary'];

  constructor({ onnx, protobuf }: Protobuf) {
    this.#onnx = onnx;
    this.#create = protobuf.create;
    this.#write = protobuf.toBinary;
  }

  model(model: Model): Pieces {
    const { ModelProtoSchema, OperatorSetIdProtoSchema, StringStringEntryProtoSchema } = this.#onnx;
    const message = model.source ?? this.#create(ModelProtoSchema);
    message.metadataProps = [...model.metadata].map(([key, value]) =>
      this.#create(StringStringEntryProtoSchema, { key, value }),
    );
    message.irVersion = BigInt(model.irVersion);
    message.opsetImport = [...model.opsets].map(([domain, version]) =>
      this.#create(OperatorSetIdProtoSchema, { domain, version: BigInt(version) }),
    );
    return sequence([
      this.#write(ModelProtoSchema, message),
      ...model.functions.map(({ bytes }) => field(Field.model.functions, bytes)),
      field(Field.model.graph, this.#graph(model.graph)),
    ]);
  }

  #graph(graph: Graph): Pieces {
    const { GraphProtoSchema } = this.#onnx;
    const message = graph.source ?? this.#create(GraphProtoSchema, { name: 'graph' });
    message.input = graph.inputs.map((value) => this.#value(value));
    message.output = graph.outputs.map((value) => this.#value(value));
    message.valueInfo = graph.valueInfo.map((value) => this.#value(value));
    return sequence([
      ...graph.nodes.map((node) => field(Field.graph.nodes, this.#node(node))),
      ...[...graph.initializers].map(([name, tensor]) =>
        field(Field.graph.initializers, this.#tensor(tensor, name)),
      ),
      this.#write(GraphProtoSchema, message),
    ]);
  }

  #node(node: Node): Pieces {
    const message = node.source ?? this.#create(this.#onnx.NodeProtoSchema);
    message.opType = node.op;
    if (message.domain !== node.domain) message.domain = node.domain;
    if (message.name !== node.name) message.name = node.name;
    if (node.note) message.docString = node.note;
    message.input = node.inputs;
    message.output = node.outputs;
    return sequence([
      this.#write(this.#onnx.NodeProtoSchema, message),
      ...[...node.attributes].map(([name, item]) =>
        field(Field.node.attributes, this.#attribute(name, item)),
      ),
    ]);
  }

  #attribute(name: string, { kind, value, source }: Attribute): Pieces {
    const message = source ?? this.#create(this.#onnx.AttributeProtoSchema);
    message.name = name;
    if (!source && kind !== 'other') {
      Object.assign(message, { type: AttributeType[kind] });
      if (kind === 'int') message.i = BigInt(value);
      else if (kind === 'float') message.f = value;
      else if (kind === 'string') message.s = new TextEncoder().encode(value);
      else if (kind === 'ints') message.ints = value.map(BigInt);
      else if (kind === 'floats') message.floats = [...value];
    }
    const parts: Pieces[] = [this.#write(this.#onnx.AttributeProtoSchema, message)];
    if (kind === 'tensor') parts.push(field(Field.attribute.tensor, this.#tensor(value)));
    if (kind === 'graph') parts.push(field(Field.attribute.graph, this.#graph(value)));
    return sequence(parts);
  }

  #tensor(tensor: StoredTensor, name?: string): Pieces {
    const { type, dims, source } = tensor;
    const bytes = tensor.deferred ?? tensor.bytes;
    const { TensorProtoSchema } = this.#onnx;
    const message =
      source ?? this.#create(TensorProtoSchema, { dataType: type, dims: dims.map(BigInt) });
    if (name !== undefined) message.name = name;
    const header = this.#write(TensorProtoSchema, message);
    return bytes?.length ? sequence([header, field(Field.tensor.raw, bytes)]) : header;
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
  const pieces = new Encoder(await loadProtobuf()).model(model);
  checkModelSize(pieces.length);
  return flatten(pieces);
}
