import type { Decoded } from './pixels';
import { decodeWithSharp, type Limits } from './with-sharp';

const BIG_TIFF = 43;
const NANOSECONDS_PER_PAGE = 50_000;
/** Enough to call a file slow. It also ends a chain of pages that runs in a circle. */
const MOST_COUNTED = 10_000;

export function countPages(bytes: Uint8Array): number {
  const file = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const isLittleEndian = bytes[0] === 0x49;
  const read = (at: number, size: number): number => {
    if (at + size > bytes.length) return 0;
    if (size === 8) return Number(file.getBigUint64(at, isLittleEndian));
    return size === 4 ? file.getUint32(at, isLittleEndian) : file.getUint16(at, isLittleEndian);
  };
  const [countBytes, entryBytes, offsetBytes] = read(2, 2) === BIG_TIFF ? [8, 20, 8] : [2, 12, 4];
  let pages = 0;
  for (let at = read(offsetBytes, offsetBytes); at > 0 && pages < MOST_COUNTED; pages++)
    at = read(at + countBytes + read(at, countBytes) * entryBytes, offsetBytes);
  return pages;
}

/** Only the first page is decoded, but libvips reads the header of every one before it says so. */
export function decodeTiff(bytes: Uint8Array, limits: Limits): Promise<Decoded> {
  limits.budget.expect(countPages(bytes) * NANOSECONDS_PER_PAGE);
  return decodeWithSharp(bytes, limits, { failOn: 'error', nanosecondsPerSample: 4 });
}
