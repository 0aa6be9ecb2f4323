// Wraps RGB frames for ffmpeg's stdin. Plain raw video could carry neither a time nor a size for
// each frame, so each is a PPM image in a Matroska stream.
import type { Size } from '../base/types';

const MICROSECONDS = 1e6;

function eightBytes(value: number): Buffer {
  const bytes = Buffer.alloc(8);
  bytes.writeBigUInt64BE(BigInt(Math.round(value)));
  return bytes;
}

/** `following` counts the bytes of its content that are written separately. */
function element(id: string, content: readonly Buffer[], following = 0): Buffer {
  const size = eightBytes(content.reduce((sum, { length }) => sum + length, following));
  size[0] = 1;
  return Buffer.concat([Buffer.from(id, 'hex'), size, ...content]);
}

const whole = (id: string, value: number): Buffer => element(id, [eightBytes(value)]);
const text = (id: string, value: string): Buffer => element(id, [Buffer.from(value)]);

const ID = {
  header: '1a45dfa3',
  docType: '4282',
  endlessSegment: '1853806701ffffffffffffff',
  info: '1549a966',
  nanosecondsPerTick: '2ad7b1',
  tracks: '1654ae6b',
  track: 'ae',
  trackNumber: 'd7',
  trackType: '83',
  codec: '86',
  frameNanoseconds: '23e383',
  video: 'e0',
  width: 'b0',
  height: 'ba',
  cluster: '1f43b675',
  ticks: 'e7',
  block: 'a3',
};

/** Matroska has no name for PPM, so ffmpeg is told the decoder. */
export const READ_AS = ['-f', 'matroska', '-c:v', 'ppm'];

/** `step` is the usual time from one frame to the next, in seconds. */
export function streamStart({ width, height }: Size, step: number): Buffer {
  const track = element(ID.track, [
    whole(ID.trackNumber, 1),
    whole(ID.trackType, 1),
    text(ID.codec, 'V_UNCOMPRESSED'),
    whole(ID.frameNanoseconds, 1e9 * step),
    element(ID.video, [whole(ID.width, width), whole(ID.height, height)]),
  ]);
  return Buffer.concat([
    element(ID.header, [text(ID.docType, 'matroska')]),
    Buffer.from(ID.endlessSegment, 'hex'),
    element(ID.info, [whole(ID.nanosecondsPerTick, 1e9 / MICROSECONDS)]),
    element(ID.tracks, [track]),
  ]);
}

/** Track 1, at the cluster's own time, a key frame. */
const BLOCK_START = Buffer.from([0x81, 0, 0, 0x80]);

/** What comes before a frame's pixels. */
export function frameStart({ width, height }: Size, time: number): Buffer {
  const pixelBytes = 3 * width * height;
  const ppm = Buffer.from(`P6\n${width} ${height}\n255\n`);
  const block = element(ID.block, [BLOCK_START, ppm], pixelBytes);
  return element(ID.cluster, [whole(ID.ticks, time * MICROSECONDS), block], pixelBytes);
}
