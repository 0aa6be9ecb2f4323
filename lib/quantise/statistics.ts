// What calibration learns about each tapped value. Its size does not depend on the number of images.
import { type Distribution, Histogram } from './histogram';
import { PixelSampler, type Sample } from './pixel-sample';
import type { Tap } from './probe';

export interface Observed {
  distribution: Distribution;
  /** Only of a layer's input. */
  sample: Sample | undefined;
}

/** By the value's name. */
export type Statistics = ReadonlyMap<string, Observed>;

export class Observer {
  readonly #histogram = new Histogram();
  readonly #sampler = new PixelSampler();

  constructor(readonly tap: Tap) {}

  add(data: Float32Array, dims: number[]): void {
    this.#histogram.add(data);
    if (this.tap.isLayerInput) this.#sampler.add(data, dims);
  }

  observed(): Observed {
    return { distribution: this.#histogram.distribution(), sample: this.#sampler.sample() };
  }
}
