// Takes the fields that hold weights out of a protobuf message, and puts them back. The library
// would copy them at every level of nesting, and turn packed numbers into JavaScript arrays.
import { BinaryReader, BinaryWriter, WireType } from '@bufbuild/protobuf/wire';
import type { DeferredBytes } from '../ir';
import { MAX_NODES, pastLimit } from './limits';

/** The numbers of those fields in onnx.proto. */
export const Field = {
  model: { graph: 7, functions: 25 },
  graph: { nodes: 1, initializers: 5 },
  function: { nodes: 7 },
  node: { attributes: 5 },
  attribute: { tensor: 5, graph: 6 },
  tensor: { floats: 4, int32s: 5, raw: 9 },
} as const;

/** Each node can bring a few weights and declarations. */
const MAX_FIELDS = 8 * MAX_NODES;

export class Truncated extends Error {
  constructor(readonly missing: number) {
    super(`a field is ${missing} bytes short`);
  }
}

export type Split<Name extends string> = Record<Name, Uint8Array[]> & { rest: Uint8Array };

/** The named fields come as views of `bytes`, and the rest as a message of its own. */
export function splitMessage<Name extends string>(
  bytes: Uint8Array,
  fields: Record<Name, number>,
): Split<Name> {
  const entries = Object.entries<number>(fields);
  const taken = new Map(entries.map(([, number]) => [number, [] as Uint8Array[]]));
  const rest: Uint8Array[] = [];
  const reader = new BinaryReader(bytes);
  let [restStart, count] = [0, 0];
  while (reader.pos < reader.len) {
    const start = reader.pos;
    const [number, type] = reader.tag();
    if (type !== WireType.LengthDelimited) {
      reader.skip(type, number);
      continue;
    }
    if (++count > MAX_FIELDS) throw pastLimit('has too many entries in one list', MAX_FIELDS);
    const length = reader.uint32();
    reader.pos += length;
    if (reader.pos > reader.len) throw new Truncated(reader.pos - reader.len);
    if (!taken.has(number)) continue;
    taken.get(number)!.push(bytes.subarray(reader.pos - length, reader.pos));
    if (start > restStart) rest.push(bytes.subarray(restStart, start));
    restStart = reader.pos;
  }
  rest.push(bytes.subarray(restStart));
  const named = Object.fromEntries(entries.map(([name, number]) => [name, taken.get(number)]));
  return { ...named, rest: joinViews(rest) } as Split<Name>;
}

export function joinViews(views: Uint8Array[]): Uint8Array {
  return views.length === 1 ? views[0]! : flatten(sequence(views));
}

/** Bytes that have not been copied together yet. */
export type Pieces = Uint8Array | DeferredBytes | { length: number; parts: Pieces[] };

export function sequence(parts: Pieces[]): Pieces {
  return { length: parts.reduce((sum, { length }) => sum + length, 0), parts };
}

export function field(number: number, contents: Pieces): Pieces {
  const header = new BinaryWriter().tag(number, WireType.LengthDelimited).uint64(contents.length);
  return sequence([header.finish(), contents]);
}

export function flatten(pieces: Pieces): Uint8Array {
  const bytes = new Uint8Array(pieces.length);
  const write = (piece: Pieces, offset: number): number => {
    if ('parts' in piece) piece.parts.reduce((at, part) => write(part, at), offset);
    else if ('writeTo' in piece) piece.writeTo(bytes.subarray(offset, offset + piece.length));
    else bytes.set(piece, offset);
    return offset + piece.length;
  };
  write(pieces, 0);
  return bytes;
}

/** ONNX stores fp16 bits that are not raw as packed int32 varints. */
export function unpackHalves(packed: Uint8Array): Uint16Array {
  const halves = new Uint16Array(packed.reduce((count, byte) => count + Number(byte < 0x80), 0));
  const reader = new BinaryReader(packed);
  for (let i = 0; i < halves.length; i++) halves[i] = reader.uint32();
  return halves;
}
