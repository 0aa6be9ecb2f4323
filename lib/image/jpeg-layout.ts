// Walks a JPEG's markers, as ITU-T T.81 annex B defines them, without decoding its data.
import { HalfboxError } from '../base/errors';

export const FIRST_RESTART = 0xd0;
export const END_OF_IMAGE = 0xd9;
const [TEMPORARY, START_OF_IMAGE, START_OF_SCAN] = [0x01, 0xd8, 0xda];
const SEQUENTIAL_FRAMES = [0xc0, 0xc1, 0xc9];
const PROGRESSIVE_FRAMES = [0xc2, 0xca];
const COEFFICIENTS = 64;

/** Encoders write about ten. Each is a pass over the whole image, and may take only a few bytes. */
const MAX_SCANS = 100;
/** libjpeg's time grows with the square of the number of segments that it keeps. */
const MAX_SEGMENTS = 10_000;

export interface Scan {
  /** Where its restart markers are. */
  restarts: number[];
  /** Where its coded data ends. */
  end: number;
}

export interface Layout {
  /** The ranges of bytes that belong to the image, which leave out stray bytes and the end marker. */
  parts: [start: number, end: number][];
  scans: Scan[];
  hasStrayBytes: boolean;
  hasEndMarker: boolean;
  /** The scans cover every coefficient of every component, down to its last bit. */
  hasAllScans: boolean;
}

const isRestart = (code: number | undefined): boolean => ((code ?? 0) & 0xf8) === FIRST_RESTART;

/** The place of the next marker's last 0xff, or else the end of the file without a cut marker. */
function nextMarker(file: Buffer, from: number): number {
  for (let at = from; ; at++) {
    if (file[at] !== 0xff) at = file.indexOf(0xff, at);
    if (at < 0) return file.length;
    if (file[at + 1] !== 0 && file[at + 1] !== 0xff) return at;
  }
}

function readScan(file: Buffer, start: number): Scan {
  const restarts = [];
  let end = nextMarker(file, start);
  for (; isRestart(file[end + 1]); end = nextMarker(file, end + 2)) restarts.push(end);
  while (end > start && file[end - 1] === 0xff) end--;
  return { restarts, end };
}

/** Numbers each coefficient of each component that a scan brings to full precision. */
function finishedBy(header: Buffer, isProgressive: boolean): number[] {
  const [first = 0, last = 0, bits = 0] = isProgressive
    ? header.subarray(-3)
    : [0, COEFFICIENTS - 1, 0];
  if (bits & 0x0f) return [];
  const components = [...header.subarray(1, -3).subarray(0, 8)].filter((_, i) => i % 2 === 0);
  return components.flatMap((id) =>
    Array.from({ length: last - first + 1 }, (_, i) => id * COEFFICIENTS + first + i),
  );
}

export function readLayout(name: string, bytes: Uint8Array): Layout {
  const file = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  const tooMany = (what: string): HalfboxError =>
    new HalfboxError(
      'IMAGE_TOO_LARGE',
      `Cannot use ${name}: the JPEG file has over ${what}. Save it again.`,
    );
  const parts: Layout['parts'] = [[0, 2]];
  const scans: Scan[] = [];
  const finished = new Set<number>();
  let frame = { isProgressive: false, components: Infinity };
  let hasStrayBytes = false;
  for (let end = 2; ;) {
    const start = nextMarker(file, end);
    hasStrayBytes ||= start > end;
    const code = file[start + 1];
    if (code === END_OF_IMAGE || code === START_OF_IMAGE || start + 4 > file.length) {
      const hasAllScans = finished.size >= frame.components * COEFFICIENTS;
      return { parts, scans, hasStrayBytes, hasEndMarker: code === END_OF_IMAGE, hasAllScans };
    }
    const standsAlone = code === TEMPORARY || isRestart(code);
    end = start + 2 + (standsAlone ? 0 : Math.max(2, file.readUInt16BE(start + 2)));
    const header = file.subarray(start + 4, end);
    const isProgressive = PROGRESSIVE_FRAMES.includes(code!);
    if (isProgressive || SEQUENTIAL_FRAMES.includes(code!))
      frame = { isProgressive, components: header[5] ?? Infinity };
    if (code === START_OF_SCAN) {
      if (scans.push(readScan(file, end)) > MAX_SCANS) throw tooMany(`${MAX_SCANS} scans`);
      end = scans.at(-1)!.end;
      for (const each of finishedBy(header, frame.isProgressive)) finished.add(each);
    }
    if (parts.push([start, end]) > MAX_SEGMENTS) throw tooMany(`${MAX_SEGMENTS} segments`);
  }
}
