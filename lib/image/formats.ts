// Chooses a decoder by a file's first bytes, and says why one cannot be decoded.
import { HalfboxError, messageOf } from '../base/errors';
import { decodeBmp } from './bmp';
import type { Decoded } from './pixels';
import { decodeJpeg, decodeWithSharp, type Limits } from './with-sharp';

type Decode = (bytes: Uint8Array, limits: Limits) => Decoded | Promise<Decoded>;

/** sharp would also draw SVG, which is no photo and can take without bound. */
const FORMATS: [name: string, start: RegExp, decode: Decode][] = [
  ['JPEG', /^\xff\xd8/, decodeJpeg],
  ['PNG', /^\x89PNG/, decodeWithSharp],
  ['WebP', /^RIFF....WEBP/s, decodeWithSharp],
  ['AVIF', /^....ftyp(....)*avi[fs]/s, decodeWithSharp],
  ['TIFF', /^(II[*+]\0|MM\0[*+])/, decodeWithSharp],
  ['GIF', /^GIF8/, decodeWithSharp],
  ['BMP', /^BM.{13}\0\0\0/s, decodeBmp],
];
const HEIC = /^....ftyp(....)*he[iv][cxms]/s;

export async function decodeBytes(bytes: Uint8Array, limits: Limits): Promise<Decoded> {
  const refusal = (reason: string): HalfboxError =>
    new HalfboxError('INVALID_IMAGE', `Cannot decode ${limits.name}: ${reason}`);
  const head = String.fromCharCode(...bytes.subarray(0, 48));
  const format = FORMATS.find(([, start]) => start.test(head));
  if (!format) {
    if (bytes.length === 0) throw refusal('the file is empty.');
    if (HEIC.test(head))
      throw refusal('it is HEIC, for which there is no decoder. Save it as JPEG.');
    throw refusal(
      `it is not an image in a known format: ${FORMATS.map(([name]) => name).join(', ')}.`,
    );
  }
  const [name, , decode] = format;
  try {
    return await decode(bytes, limits);
  } catch (error) {
    if (error instanceof HalfboxError) throw error;
    const detail = messageOf(error).split('\n')[0];
    throw refusal(`the ${name} file is cut short or damaged (${detail}). Copy or save it again.`);
  }
}
