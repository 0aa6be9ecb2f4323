// Between onnxruntime-common's tensors and the addon's.
import { type InferenceSession, Tensor } from 'onnxruntime-common';
import { HalfboxError } from '../base/errors';
import { invalid } from '../base/invalid';
import { arrayKind, bytesOf } from '../base/typed-arrays';
import type { Feed, Output, Port } from './addon';

type ArrayOf = (new (buffer: ArrayBuffer) => ArrayBufferView) & { BYTES_PER_ELEMENT: number };

/** Each type's ONNX number and array. Tensor itself turns fp16 bits into a Float16Array. */
const TYPES: Record<Tensor.Type, [number, ArrayOf?]> = {
  float32: [1, Float32Array],
  uint8: [2, Uint8Array],
  int8: [3, Int8Array],
  uint16: [4, Uint16Array],
  int16: [5, Int16Array],
  int32: [6, Int32Array],
  int64: [7, BigInt64Array],
  string: [8],
  bool: [9, Uint8Array],
  float16: [10, Uint16Array],
  float64: [11, Float64Array],
  uint32: [12, Uint32Array],
  uint64: [13, BigUint64Array],
  uint4: [21, Uint8Array],
  int4: [22, Int8Array],
};

export const TYPE_NAMES = new Map(
  Object.entries(TYPES).map(([name, [id]]) => [id, name as Tensor.Type]),
);

function typeName(id: number): Tensor.Type {
  const name = TYPE_NAMES.get(id);
  if (name) return name;
  throw new HalfboxError('UNSUPPORTED_TYPE', `Tensors of ONNX type ${id} are not supported.`);
}

/** Zero for a type whose elements are not whole bytes in an array. */
export function bytesPerElement(id: number): number {
  const name = TYPE_NAMES.get(id);
  return !name || name.endsWith('int4') ? 0 : (TYPES[name][1]?.BYTES_PER_ELEMENT ?? 0);
}

/** By shape and not by class, because `import` and `require` give two copies of Tensor. */
export function isTensor(value: unknown): value is Tensor {
  const { type, dims, location = 'cpu' } = (value ?? {}) as Partial<Tensor>;
  // A disposed tensor, or one on a GPU, throws when its data is read.
  const hasData = location === 'cpu' || location === 'cpu-pinned';
  return typeof type === 'string' && Object.hasOwn(TYPES, type) && Array.isArray(dims) && hasData;
}

export function toFeed(name: string, tensor: unknown): Feed {
  if (!isTensor(tensor)) throw invalid(`the feed '${name}'`, 'a Tensor with its data', tensor);
  const { type, dims, data } = tensor;
  const [id, array] = TYPES[type];
  if (!array && Array.isArray(data)) return { name, type: id, dims, data };
  const kind = arrayKind(data);
  if (array && (kind === array.name || (type === 'float16' && kind === 'Float16Array'))) {
    return { name, type: id, dims, data: bytesOf(data as ArrayBufferView) };
  }
  throw invalid(
    `the data of the ${type} feed '${name}'`,
    `of type ${array?.name ?? 'Array'}`,
    data,
  );
}

export function toTensor({ type, dims, data }: Output): Tensor {
  const name = typeName(type);
  const array = TYPES[name][1];
  const values = array ? new array(data as ArrayBuffer) : data;
  return new Tensor(name, values as Tensor.DataType, dims);
}

export function toMetadata({ name, type, shape }: Port): InferenceSession.ValueMetadata {
  return type === undefined
    ? { name, isTensor: false }
    : { name, isTensor: true, type: typeName(type), shape };
}

/** Refuses a tensor that lost its memory while a run was filling it. */
export function checkFetch(name: string, target: Tensor): Tensor {
  if (isTensor(target) && target.data.length > 0) return target;
  throw new HalfboxError(
    'INVALID_ARGUMENT',
    `The fetch '${name}' was transferred or disposed. Leave it in place until the run settles.`,
  );
}

/** Fills a tensor that the caller allocated for an output. */
export function copyInto(name: string, target: Tensor, result: Tensor): Tensor {
  const { data } = toFeed(name, target);
  const sameShape = target.type === result.type && target.dims.join() === result.dims.join();
  if (!sameShape || target.data.length !== result.data.length) {
    const expected = `a ${result.type} tensor of shape [${result.dims.join(', ')}]`;
    throw invalid(`the fetch '${name}'`, expected, target);
  }
  if (Array.isArray(result.data)) Object.assign(data, result.data);
  else (data as Uint8Array).set(bytesOf(result.data));
  return target;
}
