// Finds the tensors whose data lies in other files.
import type * as Proto from 'onnx-buf';
import { HalfboxError } from '../../base/errors';
import { describe } from '../../base/invalid';
import {
  allGraphs,
  elementCount,
  type LocalFunction,
  type Model,
  type Node,
  type StoredTensor,
} from '../ir';
import { isExternal } from './protobuf';

export interface Reference {
  location: string;
  offset: number;
  /** Left out, the data runs to the end of the file. */
  length: number | undefined;
  fill(bytes: Uint8Array): void;
}

/** The bits of one element, by the number of its type in onnx.proto. Strings have no size. */
const BITS = [
  0, 32, 8, 8, 16, 16, 32, 64, 0, 8, 16, 64, 32, 64, 64, 128, 16, 8, 8, 8, 8, 4, 4, 4, 8, 2, 2,
];

function toReference(tensor: Proto.TensorProto | undefined, fill: Reference['fill']): Reference[] {
  if (!tensor || !isExternal(tensor)) return [];
  const entries = new Map(tensor.externalData.map(({ key, value }) => [key, value]));
  const count = (key: string): number | undefined => {
    const text = entries.get(key);
    if (text === undefined || /^\d{1,15}$/.test(text)) return text ? Number(text) : undefined;
    const message = `The weights ${describe(tensor.name)} have an invalid ${key} in their file.`;
    throw new HalfboxError('INVALID_MODEL', `${message} Export the model again.`);
  };
  const bits = BITS[tensor.dataType];
  const byShape = bits
    ? Math.max(0, Math.ceil((bits * elementCount(tensor.dims.map(Number))) / 8))
    : undefined;
  return [
    {
      location: entries.get('location') ?? '',
      offset: count('offset') ?? 0,
      length: count('length') || byShape,
      fill,
    },
  ];
}

const ofStored = (
  { type, dims, source }: StoredTensor,
  replace: (read: StoredTensor) => void,
): Reference[] => toReference(source, (bytes) => replace({ type, dims, bytes }));

// Sparse tensors and functions stay protobuf messages, so theirs are filled in place.
const ofMessage = (tensor: Proto.TensorProto | undefined): Reference[] =>
  toReference(tensor, (rawData) =>
    Object.assign(tensor!, { rawData, externalData: [], dataLocation: 0 }),
  );

const ofSparse = (sparse: Proto.SparseTensorProto | undefined): Reference[] =>
  [sparse?.values, sparse?.indices].flatMap(ofMessage);

function ofAttributeMessage({ t, tensors, sparseTensor, g }: Proto.AttributeProto): Reference[] {
  return [
    ...[t, ...tensors, ...(g?.initializer ?? [])].flatMap(ofMessage),
    ...[sparseTensor, ...(g?.sparseInitializer ?? [])].flatMap(ofSparse),
    ...(g?.node ?? []).flatMap(({ attribute }) => attribute.flatMap(ofAttributeMessage)),
  ];
}

function ofNode({ attributes }: Node): Reference[] {
  return [...attributes].flatMap(([name, { kind, value, source }]) => {
    if (kind === 'tensor')
      return ofStored(value, (read) => attributes.set(name, { kind, value: read }));
    return source ? ofAttributeMessage(source) : [];
  });
}

function ofFunction(called: LocalFunction): Reference[] {
  // Few have any, and parsing one whole would copy its weights.
  if (!Buffer.from(called.bytes).includes('location')) return [];
  const { node, attributeProto } = called.editable();
  return [...node.flatMap(({ attribute }) => attribute), ...attributeProto].flatMap(
    ofAttributeMessage,
  );
}

/** The runtime never opens the file of weights that nothing reads. Says whether there were any. */
export function dropUnreadExternalWeights(model: Model): boolean {
  const graphs = allGraphs(model.graph);
  const read = new Set(
    graphs.flatMap(({ nodes, outputs }) => [
      ...nodes.flatMap(({ inputs }) => inputs),
      ...outputs.map(({ name }) => name),
    ]),
  );
  let dropped = false;
  for (const graph of graphs) {
    for (const [name, { source }] of graph.initializers) {
      if (read.has(name) || !source || !isExternal(source)) continue;
      dropped = graph.initializers.delete(name);
      if (graph === model.graph) graph.inputs = graph.inputs.filter((input) => input.name !== name);
    }
  }
  return dropped;
}

export function findReferences(model: Model): Reference[] {
  return [
    ...allGraphs(model.graph).flatMap(({ initializers, nodes, source }) => [
      ...[...initializers].flatMap(([name, tensor]) =>
        ofStored(tensor, (read) => initializers.set(name, read)),
      ),
      ...(source?.sparseInitializer ?? []).flatMap(ofSparse),
      ...nodes.flatMap(ofNode),
    ]),
    ...model.functions.flatMap(ofFunction),
  ];
}
