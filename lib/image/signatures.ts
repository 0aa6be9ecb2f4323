// Tells a file's format by its first bytes.
import { HalfboxError } from '../base/errors';

export const SIGNATURE_BYTES = 48;

/** sharp would also draw SVG, which is no photo and can take without bound. */
const SIGNATURES = {
  JPEG: /^\xff\xd8/,
  PNG: /^\x89PNG/,
  WebP: /^RIFF....WEBP/s,
  AVIF: /^....ftyp(....)*avi[fs]/s,
  TIFF: /^(II[*+]\0|MM\0[*+])/,
  GIF: /^GIF8/,
  BMP: /^BM.{13}\0\0\0/s,
};
const HEIC = /^....ftyp(....)*he[iv][cxms]/s;

export type FileFormat = keyof typeof SIGNATURES;
const FORMATS = Object.keys(SIGNATURES) as FileFormat[];

export const undecodable = (name: string, reason: string): HalfboxError =>
  new HalfboxError('INVALID_IMAGE', `Cannot decode ${name}: ${reason}`);

/** Refuses a file that is in no known format. Its first `SIGNATURE_BYTES` are enough. */
export function formatOf(name: string, bytes: Uint8Array): FileFormat {
  if (bytes.length === 0) throw undecodable(name, 'the file is empty.');
  const head = String.fromCharCode(...bytes.subarray(0, SIGNATURE_BYTES));
  const format = FORMATS.find((each) => SIGNATURES[each].test(head));
  if (format) return format;
  throw undecodable(
    name,
    HEIC.test(head)
      ? 'it is HEIC, for which there is no decoder. Save it as JPEG.'
      : `it is not an image in a known format: ${FORMATS.join(', ')}.`,
  );
}
