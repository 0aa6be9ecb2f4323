import type { Size } from '../base/types';

/** Splits RGB bytes into frames of the sizes that `nextHeader` gives. One cut short is dropped. */
export async function* readRawFrames<Header extends Size>(
  stream: AsyncIterable<Buffer>,
  nextHeader: () => Promise<Header | undefined>,
): AsyncGenerator<Header & { data: Uint8Array }> {
  let frame: (Header & { data: Uint8Array }) | undefined;
  let filled = 0;
  for await (const chunk of stream) {
    for (let used = 0; used < chunk.length;) {
      if (!frame) {
        const header = await nextHeader();
        if (!header) throw new Error('ffmpeg gave a frame that it did not log');
        frame = { ...header, data: new Uint8Array(header.width * header.height * 3) };
        filled = 0;
      }
      const copied = chunk.copy(frame.data, filled, used);
      [used, filled] = [used + copied, filled + copied];
      if (filled < frame.data.length) break;
      yield frame;
      frame = undefined;
    }
  }
}
