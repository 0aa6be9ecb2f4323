import { decode } from 'bmp-ts';
import { HalfboxError } from '../base/errors';
import { checkFileSize, type Decoded, toPixels } from './pixels';
import type { Limits } from './with-sharp';

const OS2_HEADER_BYTES = 12;
const NANOSECONDS_PER_PIXEL = 50;
/** Two bytes may stand for 255 pixels, and the library visits even those past the end of a row. */
const PIXELS_PER_RUN_BYTE = 128;

export function decodeBmp(bytes: Uint8Array, { name, maxPixels, budget }: Limits): Decoded {
  const file = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  if (file.readUInt32LE(14) === OS2_HEADER_BYTES) {
    throw new HalfboxError(
      'INVALID_IMAGE',
      `Cannot decode ${name}: it is an OS/2 BMP. Save it as PNG.`,
    );
  }
  // A negative height means that the top row comes first.
  const original = { width: file.readUInt32LE(18), height: Math.abs(file.readInt32LE(22)) };
  checkFileSize(name, original, maxPixels);
  // The library allocates before it looks, and pads run-length data that ends early.
  const isRunLength = [1, 2].includes(file.readUInt32LE(30));
  const dataBytes = isRunLength
    ? file.readUInt32LE(34)
    : (original.width * original.height * file.readUInt16LE(28)) / 8;
  if (file.readUInt32LE(10) + dataBytes > file.length) throw new Error('its rows end early');
  const pixels = isRunLength ? file.length * PIXELS_PER_RUN_BYTE : original.width * original.height;
  budget.expect(pixels * NANOSECONDS_PER_PIXEL);
  const { data } = decode(file, { toRGBA: true, maxResolutionInMP: Infinity });
  return { ...toPixels({ data, ...original }), original };
}
