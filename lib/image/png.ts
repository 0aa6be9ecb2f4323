import type { Decoded } from './pixels';
import { decodeWithSharp, type Limits } from './with-sharp';

const FIRST_CHUNK = 8;
/** A chunk's length, type and checksum. */
const CHUNK_FRAME_BYTES = 12;
const COMPRESSED_METADATA = ['zTXt', 'iTXt', 'iCCP'].map((type) =>
  Buffer.from(type).readUInt32BE(),
);

/** No pixel depends on text or a profile, of which 300 KB can inflate to gigabytes in libvips. */
export function withoutCompressedMetadata(bytes: Uint8Array): Uint8Array {
  const file = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  const kept = [];
  let from = 0;
  for (let start = FIRST_CHUNK, end; start + CHUNK_FRAME_BYTES <= file.length; start = end) {
    end = start + CHUNK_FRAME_BYTES + file.readUInt32BE(start);
    if (!COMPRESSED_METADATA.includes(file.readUInt32BE(start + 4))) continue;
    if (start > from) kept.push(file.subarray(from, start));
    from = end;
  }
  return from === 0 ? bytes : Buffer.concat([...kept, file.subarray(from)]);
}

export const decodePng = (bytes: Uint8Array, limits: Limits): Promise<Decoded> =>
  decodeWithSharp(withoutCompressedMetadata(bytes), limits, {
    failOn: 'error',
    nanosecondsPerSample: 4,
  });
