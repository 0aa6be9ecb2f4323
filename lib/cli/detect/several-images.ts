// Tells images that follow one another from a single file. A decoder reads only the first.
import { codeOf } from '../../base/errors';

/** Where the file at the start of `bytes` ends. A read past their end throws if they are cut short. */
type FindEnd = (bytes: Buffer) => number;

const JPEG_START = Buffer.of(0xff, 0xd8, 0xff);
const PADDING = [0, 0x0a, 0x0d, 0xff];
const [SOI, EOI, SOS, APP1, APP2] = [0xd8, 0xd9, 0xda, 0xe1, 0xe2];

const textAt = (bytes: Buffer, start: number, length: number): string =>
  bytes.toString('latin1', start, start + length);

/** CIPA's Multi-Picture Format has a count, tag B001, in either byte order. */
// eslint-disable-next-line no-control-regex -- the tag, its type and its length
const MPF_COUNT = /\xb0\x01\0\x04\0\0\0\x01\0\0\0(.)|\x01\xb0\x04\0\x01\0\0\0(.)/s;

function countInMpf(segment: string): number {
  const [, big, little] = MPF_COUNT.exec(segment) ?? [];
  return (big ?? little)?.charCodeAt(0) ?? 0;
}

interface Jpeg {
  end: number;
  /** How many JPEGs its file holds, by its MPF or XMP index. 0 without an index. */
  listed: number;
  /** Whether it says that it belongs with others. */
  isPart: boolean;
}

/** Goes from marker to marker, which passes over the thumbnails inside segments. */
function readJpeg(bytes: Buffer, start: number): Jpeg {
  const jpeg = { end: bytes.length, listed: 0, isPart: false };
  let isScanned = false;
  for (let at = start + 2; (at = bytes.indexOf(0xff, at)) >= 0;) {
    const marker = bytes.readUInt8(at + 1);
    if (marker === EOI) return { ...jpeg, end: at + 2 };
    if (marker === SOI && isScanned) return { ...jpeg, end: at };
    // Filling, an escaped 0xff, and markers that have no segment.
    if (marker === 0xff || marker < 0xc0 || (marker >= 0xd0 && marker <= SOI)) {
      at++;
      continue;
    }
    const length = bytes.readUInt16BE(at + 2);
    const segment = marker === APP1 || marker === APP2 ? textAt(bytes, at + 4, length - 2) : '';
    const isMpf = segment.startsWith('MPF\0');
    const inXmp = segment.match(/Item:Mime(=["']|>)image\/jpeg/g)?.length ?? 0;
    jpeg.listed = Math.max(jpeg.listed, isMpf ? countInMpf(segment) : inXmp);
    jpeg.isPart ||= isMpf || segment.includes('/hdr-gain-map/');
    isScanned ||= marker === SOS;
    at += 2 + length;
  }
  return jpeg;
}

/** The boxes of an AVIF or MP4 file, up to the next file's first. */
function endOfBoxes(bytes: Buffer): number {
  let at = 0;
  do {
    const size = bytes.readUInt32BE(at);
    at += (size === 1 ? Number(bytes.readBigUInt64BE(at + 8)) : size) || bytes.length;
  } while (/^[a-z\d ]{4}$/.test(textAt(bytes, at + 4, 4)) && !startsImage(bytes, at));
  return at;
}

/** A phone or a stereo camera appends gain maps, previews, other views or a video. */
function endOfPhoto(bytes: Buffer): number {
  const first = readJpeg(bytes, 0);
  let { end } = first;
  for (let left = (first.listed || (first.isPart ? 2 : 1)) - 1; left > 0; left--) {
    const start = bytes.indexOf(JPEG_START, end);
    if (start < 0) break;
    const part = readJpeg(bytes, start);
    // An editor may drop the parts and keep their index.
    if (part.listed > 1) return start;
    end = part.end;
  }
  if (startsImage(bytes, end)) return end;
  if (textAt(bytes, end + 4, 4) === 'ftyp') return end + endOfBoxes(bytes.subarray(end));
  // Samsung's additions end with an index, from SEFH to SEFT.
  const index = bytes.indexOf('SEFH', end);
  return index < 0 ? end : Math.max(end, bytes.indexOf('SEFT', index) + 4);
}

function endOfPng(bytes: Buffer): number {
  let at = 8;
  while (textAt(bytes, at + 4, 4) !== 'IEND') at += 12 + bytes.readUInt32BE(at);
  return at + 12;
}

function endOfGif(bytes: Buffer): number {
  const paletteBytes = (flags: number): number => (flags & 0x80 ? 6 << (flags & 7) : 0);
  let at = 13 + paletteBytes(bytes.readUInt8(10));
  while (textAt(bytes, at, 1) !== ';') {
    at += textAt(bytes, at, 1) === ',' ? 11 + paletteBytes(bytes.readUInt8(at + 9)) : 2;
    while (bytes.readUInt8(at) > 0) at += bytes.readUInt8(at) + 1;
    at++;
  }
  return at + 1;
}

/** TIFF marks no end, so this looks for another header whose directory locates strips or tiles. */
function endOfTiff(bytes: Buffer): number {
  const header = bytes.subarray(0, 4);
  const read = (at: number, size: number): number =>
    at + size > bytes.length
      ? 0
      : bytes[header[0] === 0x49 ? 'readUIntLE' : 'readUIntBE'](at, size);
  for (let at = 0; (at = bytes.indexOf(header, at + 1)) >= 0;) {
    const directory = at + read(at + 4, 4);
    const tags = Array.from({ length: Math.min(read(directory, 2), 64) }, (_, i) =>
      read(directory + 2 + 12 * i, 2),
    );
    const has = (tag: number): boolean => tags.includes(tag);
    const [WIDTH, HEIGHT, STRIPS, TILES] = [256, 257, 273, 324];
    if (has(WIDTH) && has(HEIGHT) && (has(STRIPS) || has(TILES))) return at;
  }
  return bytes.length;
}

const ENDS: [start: RegExp, findEnd: FindEnd][] = [
  [/^\xff\xd8\xff/, endOfPhoto],
  [/^\x89PNG/, endOfPng],
  [/^RIFF.{4}WEBP/s, (bytes) => 8 + bytes.readUInt32LE(4)],
  [/^.{4}ftyp(avi[fs]|mif1)/s, endOfBoxes],
  [/^(II\*\0|MM\0\*)/, endOfTiff],
  [/^GIF8[79]a/, endOfGif],
  [/^BM.{13}\0{3}/s, (bytes) => bytes.readUInt32LE(2) || bytes.length],
];

const findEndAt = (bytes: Buffer, at: number): FindEnd | undefined =>
  ENDS.find(([start]) => start.test(textAt(bytes, at, 32)))?.[1];

/** How MJPEG comes over HTTP. */
const MULTIPART = /^\s*--[^\n]*\n(.+\r?\n)*?content-type: *image\//i;

function startsImage(bytes: Buffer, at: number): boolean {
  return findEndAt(bytes, at) !== undefined || MULTIPART.test(textAt(bytes, at, 256));
}

/** `bytes` may be only the start of a stream. */
export function holdsSeveralImages(bytes: Buffer): boolean {
  const findEnd = findEndAt(bytes, 0);
  if (!findEnd) return startsImage(bytes, 0);
  try {
    const end = findEnd(bytes);
    // Cameras pad their frames, and scripts put line breaks between them.
    let next = end;
    while (PADDING.includes(bytes[next]!) && !(bytes[next] === 0xff && bytes[next + 1] === SOI))
      next++;
    return startsImage(bytes, end) || startsImage(bytes, next);
  } catch (error) {
    if (codeOf(error) === 'ERR_OUT_OF_RANGE' || codeOf(error) === 'ERR_BUFFER_OUT_OF_BOUNDS')
      return false;
    throw error;
  }
}
