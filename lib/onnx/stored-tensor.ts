import { fromHalves, toHalves } from '../base/half';
import { DataType, type DeferredBytes, elementCount, type StoredTensor } from './ir';

type Numbers = ArrayLike<number> & Iterable<number>;

interface Format {
  size: number;
  read(buffer: ArrayBuffer): Numbers;
  write(values: Numbers): ArrayBufferView;
}

function plain(array: new (from: ArrayBuffer & Numbers) => ArrayBufferView & Numbers): Format {
  const convert = (from: unknown): ArrayBufferView & Numbers => new array(from as never);
  return { size: convert([0]).byteLength, read: convert, write: convert };
}

const FORMATS = new Map<number, Format>([
  [DataType.float32, plain(Float32Array)],
  [DataType.float64, plain(Float64Array)],
  [DataType.int32, plain(Int32Array)],
  [DataType.uint8, plain(Uint8Array)],
  [DataType.int8, plain(Int8Array)],
  [DataType.bool, plain(Uint8Array)],
  [
    DataType.float16,
    { size: 2, read: (buffer) => fromHalves(new Uint16Array(buffer)), write: toHalves },
  ],
  [
    DataType.int64,
    {
      size: 8,
      read: (buffer) => Array.from(new BigInt64Array(buffer), Number),
      // INT64_MAX, which exporters write for "no limit", reads as 2^63 and must not wrap around.
      write: (values) =>
        BigInt64Array.from(values, (v) => (v >= 2 ** 63 ? 2n ** 63n - 1n : BigInt(v))),
    },
  ],
]);

/** Returns nothing for data that is external, of another type, or at odds with its shape. */
export function numbersOf({ type, dims, bytes }: StoredTensor): Numbers | undefined {
  const format = FORMATS.get(type);
  if (!format || bytes?.length !== elementCount(dims) * format.size) return undefined;
  // The bytes are a view of the file, at any alignment.
  return format.read(new Uint8Array(bytes).buffer);
}

const CHUNK = 2 ** 14;

/** The numbers a few at a time, so that large weights are never copied whole. */
export function chunksOf({ type, dims, bytes }: StoredTensor): Iterable<Numbers> | undefined {
  const format = FORMATS.get(type);
  if (!format || bytes?.length !== elementCount(dims) * format.size) return undefined;
  const step = CHUNK * format.size;
  return (function* () {
    const reused = new Uint8Array(Math.min(step, bytes.length));
    for (let start = 0; start < bytes.length; start += step) {
      const part = bytes.subarray(start, start + step);
      const copy = part.length === reused.length ? reused : new Uint8Array(part.length);
      copy.set(part);
      yield format.read(copy.buffer);
    }
  })();
}

export function elementSize(type: number): number | undefined {
  return FORMATS.get(type)?.size;
}

export function storedTensor(type: number, dims: readonly number[], values: Numbers): StoredTensor {
  const format = FORMATS.get(type);
  if (!format) throw new TypeError(`Cannot write a tensor of ONNX type ${type}`);
  return { type, dims, bytes: new Uint8Array(format.write(values).buffer) };
}

function deferredTensor(
  type: number,
  dims: readonly number[],
  writeTo: DeferredBytes['writeTo'],
): StoredTensor {
  const length = elementCount(dims) * elementSize(type)!;
  return {
    type,
    dims,
    deferred: { length, writeTo },
    get bytes() {
      const bytes = new Uint8Array(length);
      writeTo(bytes);
      return bytes;
    },
  };
}

/** `convert` gives the bytes for each chunk of numbers, and is told where that chunk starts. */
export function mapTensor(
  tensor: StoredTensor,
  type: number,
  convert: (chunk: Numbers, start: number) => ArrayBufferView,
): StoredTensor | undefined {
  if (!chunksOf(tensor)) return undefined;
  const size = elementSize(type)!;
  return deferredTensor(type, tensor.dims, (target) => {
    let start = 0;
    for (const chunk of chunksOf(tensor)!) {
      target.set(new Uint8Array(convert(chunk, start).buffer), start * size);
      start += chunk.length;
    }
  });
}

/** Returns nothing if the data cannot be read. */
export function convertTensor(tensor: StoredTensor, type: number): StoredTensor | undefined {
  return mapTensor(tensor, type, (chunk) => FORMATS.get(type)!.write(chunk));
}
