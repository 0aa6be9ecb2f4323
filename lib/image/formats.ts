// Chooses a file's decoder.
import { decodeBmp } from './bmp';
import { isDamage } from './budget';
import { decodeJpeg } from './jpeg';
import type { Decoded } from './pixels';
import { decodePng } from './png';
import { type FileFormat, formatOf, undecodable } from './signatures';
import { decodeTiff } from './tiff';
import { decodeWithSharp, type Limits } from './with-sharp';

type Decode = (bytes: Uint8Array, limits: Limits) => Decoded | Promise<Decoded>;

const withSharp =
  (nanosecondsPerSample: number): Decode =>
  (bytes, limits) =>
    decodeWithSharp(bytes, limits, { failOn: 'error', nanosecondsPerSample });

const DECODERS: Record<FileFormat, Decode> = {
  JPEG: decodeJpeg,
  PNG: decodePng,
  WebP: withSharp(8),
  AVIF: withSharp(20),
  TIFF: decodeTiff,
  GIF: withSharp(6),
  BMP: decodeBmp,
};

export async function decodeBytes(bytes: Uint8Array, limits: Limits): Promise<Decoded> {
  const format = formatOf(limits.name, bytes);
  try {
    return await DECODERS[format](bytes, limits);
  } catch (error) {
    if (!isDamage(error)) throw error;
    // libvips shares one error message among all threads, so its detail may be another file's.
    const reason = `the ${format} file is cut short or damaged. Copy or save it again.`;
    throw undecodable(limits.name, reason);
  }
}
