// libjpeg only warns, both of harmless faults and of missing rows, which it fills with grey. The
// warning's words cannot tell them apart, as libvips shares one message among all threads.
import type { FailOnOptions } from 'sharp';
import { isDamage } from './budget';
import { END_OF_IMAGE, FIRST_RESTART, type Layout, readLayout } from './jpeg-layout';
import type { Decoded } from './pixels';
import { decodeWithSharp, type Limits } from './with-sharp';

const NANOSECONDS_PER_SAMPLE_AND_SCAN = 1.2;
const RESTART_CODES = 8;
const [LONGEST_NOISE, ALL_NOISE] = [4096, 2 ** 20];

/** Leaves out stray bytes between segments, and supplies the end marker. */
function tidied(bytes: Uint8Array, { parts, hasStrayBytes, hasEndMarker }: Layout): Uint8Array {
  if (hasEndMarker && !hasStrayBytes) return bytes;
  const kept = parts.map(([start, end]) => bytes.subarray(start, end));
  return Buffer.concat([...kept, Uint8Array.of(0xff, END_OF_IMAGE)]);
}

/** Always the same bytes, with no marker among them. */
function noiseOf(length: number): Uint8Array {
  let state = 1;
  // Park and Miller's generator.
  return new Uint8Array(length).map(() => (state = (state * 48271) % (2 ** 31 - 1)) % 0xff);
}

/** Adds noise after each run of coded data, and one more run after each scan. Ends with the last. */
function withNoise(bytes: Uint8Array, { scans }: Layout): Uint8Array {
  const runs = scans.reduce((sum, { restarts }) => sum + restarts.length + 2, 0);
  const noise = noiseOf(Math.min(LONGEST_NOISE, 1 + Math.ceil(ALL_NOISE / runs)));
  const noisy = new Uint8Array(bytes.length + runs * noise.length + 2 * (scans.length + 1));
  let [from, to] = [0, 0];
  const append = (part: ArrayLike<number>): void => {
    noisy.set(part, to);
    to += part.length;
  };
  for (const { restarts, end } of scans) {
    for (const place of [...restarts, end]) {
      append(bytes.subarray(from, place));
      append(noise);
      from = place;
    }
    append([0xff, FIRST_RESTART + (restarts.length % RESTART_CODES)]);
    append(noise);
  }
  append([0xff, END_OF_IMAGE]);
  return noisy.subarray(0, to);
}

const skipsRestart = (bytes: Uint8Array, { scans }: Layout): boolean =>
  scans.some(({ restarts }) =>
    restarts.some((at, i) => bytes[at + 1] !== FIRST_RESTART + (i % RESTART_CODES)),
  );

export async function decodeJpeg(bytes: Uint8Array, limits: Limits): Promise<Decoded> {
  const layout = readLayout(limits.name, bytes);
  const nanosecondsPerSample = NANOSECONDS_PER_SAMPLE_AND_SCAN * layout.scans.length;
  const decode = (file: Uint8Array, failOn: FailOnOptions, unlimited = false): Promise<Decoded> =>
    decodeWithSharp(file, limits, { failOn, unlimited, nanosecondsPerSample });

  // A progressive file that ends between two scans would give no warning, but a blurred image.
  if (!layout.hasEndMarker && !layout.hasAllScans) throw new Error('Scans are missing.');
  let decoded;
  try {
    decoded = await decode(tidied(bytes, layout), 'warning');
    // libvips misses a warning about the last rows, so a file that may be cut is tested further.
    if (layout.hasEndMarker) return decoded;
  } catch (error) {
    const looksWhole = layout.hasEndMarker && layout.hasAllScans && !skipsRestart(bytes, layout);
    if (!isDamage(error) || !looksWhole) throw error;
    decoded = await decode(bytes, 'error');
  }
  // A decoder that has all its data skips whatever follows, so noise there changes no pixel. It
  // warns of each run of noise, and libvips allows only so many warnings unless `unlimited` is set.
  const noisy = await decode(withNoise(bytes, layout), 'error', true);
  if (Buffer.compare(decoded.data, noisy.data) !== 0) throw new Error('Rows are missing.');
  return decoded;
}
