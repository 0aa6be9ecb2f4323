// A fixed number of a feature map's pixels, drawn evenly from however many images there are.
import { seededRandom } from '../base/random';

export const SAMPLED_PIXELS = 2048;

export interface Sample {
  /** SAMPLED_PIXELS values of each channel in turn, in memory that a worker can share. */
  values: Float32Array;
  /** The mean squared difference between neighbouring pixels, summed over the channels. */
  roughness: number;
  /** The most pixels that one feature map had. */
  area: number;
}

export class PixelSampler {
  readonly #random = seededRandom(1);
  #values: Float32Array | undefined;
  #images = 0;
  #area = 0;
  #squaredSteps = 0;
  #drawn = 0;

  add(data: Float32Array, [batch = 0, channels = 0, height = 0, width = 0]: number[]): void {
    if (data.length === 0) return;
    const area = height * width;
    const bytes = channels * SAMPLED_PIXELS * Float32Array.BYTES_PER_ELEMENT;
    const values = (this.#values ??= new Float32Array(new SharedArrayBuffer(bytes)));
    const share = 1 / ++this.#images;
    const below = (limit: number): number => Math.floor(this.#random() * limit);
    const slots: number[] = [];
    for (let slot = 0; slot < SAMPLED_PIXELS; slot++) if (this.#random() < share) slots.push(slot);
    const pixels = slots.map(() => below(batch) * channels * area + below(area));
    const neighbours = pixels.map((pixel) => pixel + (pixel % width > 0 ? -1 : +(width > 1)));

    let squaredSteps = 0;
    for (let channel = 0; channel < channels; channel++) {
      for (let i = 0; i < slots.length; i++) {
        const value = data[channel * area + pixels[i]!]!;
        const step = value - data[channel * area + neighbours[i]!]!;
        values[channel * SAMPLED_PIXELS + slots[i]!] = value;
        squaredSteps += step * step;
      }
    }
    this.#squaredSteps += squaredSteps;
    this.#drawn += slots.length;
    this.#area = Math.max(this.#area, area);
  }

  sample(): Sample | undefined {
    const roughness = this.#squaredSteps / this.#drawn;
    return this.#values && { values: this.#values, roughness, area: this.#area };
  }
}
