// Counts floats by their leading bits, so it needs no range in advance and only one pass.

/** The sign, the exponent and six more bits remain, so a bin is at most 1/64 of its values wide. */
const DROPPED_BITS = 17;

/** The bins that are not empty. */
export interface Distribution {
  values: Float32Array;
  counts: Float64Array;
}

export class Histogram {
  readonly #counts = new Float64Array(2 ** (32 - DROPPED_BITS));

  add(floats: Float32Array): void {
    const counts = this.#counts;
    const bits = new Uint32Array(floats.buffer, floats.byteOffset, floats.length);
    for (let i = 0; i < bits.length; i++) counts[bits[i]! >>> DROPPED_BITS]!++;
  }

  distribution(): Distribution {
    const bins: number[] = [];
    this.#counts.forEach((count, bin) => count > 0 && bins.push(bin));
    const middles = Uint32Array.from(bins, (bin) => (bin + 0.5) * 2 ** DROPPED_BITS);
    return {
      values: new Float32Array(middles.buffer),
      counts: Float64Array.from(bins, (bin) => this.#counts[bin]!),
    };
  }
}
