import { callNative } from '../runtime/addon';

const USUAL_SPARE = 4;
const MOST_SPARE_BYTES = 128 * 2 ** 20;

/** Memory for copies of raw frames. Faulting in fresh pages takes several times as long as the copy. */
export class FramePool {
  #spare: ArrayBufferLike[] = [];
  #mostSpare = USUAL_SPARE;

  /** Keeps memory for as many frames as are in use together, such as those of a batch. */
  expect(frames: number): void {
    this.#mostSpare = Math.max(USUAL_SPARE, frames);
  }

  copy(frame: Uint8Array): Uint8Array {
    const fitting = this.#spare.findIndex(({ byteLength }) => byteLength >= frame.length);
    if (fitting < 0)
      return callNative((native) => native.copyToFresh(new Uint8Array(frame.length), frame));
    const copy = new Uint8Array(this.#spare.splice(fitting, 1)[0]!, 0, frame.length);
    copy.set(frame);
    return copy;
  }

  /** The largest are kept, as they serve any frame. */
  giveBack({ buffer }: Uint8Array): void {
    let room = MOST_SPARE_BYTES;
    this.#spare = [...this.#spare, buffer]
      .filter(({ byteLength }) => byteLength <= MOST_SPARE_BYTES)
      .sort((a, b) => b.byteLength - a.byteLength)
      .filter(({ byteLength }, i) => i < this.#mostSpare && (room -= byteLength) >= 0);
  }

  clear(): void {
    this.#spare = [];
  }
}
