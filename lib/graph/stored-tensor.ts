import { fromHalves, toHalves } from '../half';
import { DataType, elementCount, type StoredTensor } from './ir';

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

export function storedTensor(type: number, dims: readonly number[], values: Numbers): StoredTensor {
  const format = FORMATS.get(type);
  if (!format) throw new TypeError(`Cannot write a tensor of ONNX type ${type}`);
  return { type, dims, bytes: new Uint8Array(format.write(values).buffer) };
}

/** Returns nothing if the data cannot be read. */
export function convertTensor(tensor: StoredTensor, type: number): StoredTensor | undefined {
  const values = numbersOf(tensor);
  return values && storedTensor(type, tensor.dims, values);
}
