// A stream of binary PPM images. Each says its size, so no rotation has to be guessed at.
import type { RawImage } from '../base/types';
import { checkPixelCount } from '../image/pixels';

const HEADER = /^P6\n(\d+) (\d+)\n255\n/;
const LONGEST_HEADER = 32;

/** A last image that is cut short is dropped. `name` is for messages. */
export async function* readPpm(
  stream: AsyncIterable<Buffer>,
  name: string,
  maxPixels: number,
): AsyncGenerator<RawImage> {
  let rest: Buffer = Buffer.alloc(0);
  let frame: RawImage | undefined;
  let filled = 0;
  for await (const chunk of stream) {
    rest = rest.length > 0 ? Buffer.concat([rest, chunk]) : chunk;
    while (rest.length > 0) {
      if (!frame) {
        const header = HEADER.exec(rest.toString('latin1', 0, LONGEST_HEADER));
        if (!header && rest.length < LONGEST_HEADER) break;
        if (!header) throw new Error('ffmpeg gave something other than frames');
        const size = { width: Number(header[1]), height: Number(header[2]) };
        checkPixelCount(name, size, maxPixels);
        frame = { ...size, data: new Uint8Array(size.width * size.height * 3) };
        [rest, filled] = [rest.subarray(header[0].length), 0];
      }
      const copied = rest.copy(frame.data as Uint8Array, filled);
      [rest, filled] = [rest.subarray(copied), filled + copied];
      if (filled < frame.data.length) break;
      yield frame;
      frame = undefined;
    }
  }
}
