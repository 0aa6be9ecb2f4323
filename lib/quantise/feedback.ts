// How one weight can make up for the rounding of others, whose inputs are correlated with its own.
//
// With the inputs' covariance factored as L D Lᵀ, the errors e of the weights cost the sum over i of
// D[i] (e[i] + the sum over j > i of L[j][i] e[j])². Rounding from the last weight to the first
// can therefore bring each term close to zero.
import type { Channel } from './channels';

/** The work for a channel grows with its block, and a sample shows only so many directions. */
const MOST_CHANNELS = 128;

/** A sample overstates how well channels predict each other. */
const DAMPING = 0.03;

export interface Block {
  /** The one that is rounded first comes last. */
  inputs: number[];
  factor: Float64Array;
}

/** Returns L, by rows and without its diagonal of ones. It reads only the lower triangle. */
export function lowerFactor(covariance: Float64Array, size: number): Float64Array {
  const [lower, diagonal] = [new Float64Array(size * size), new Float64Array(size)];
  for (let row = 0; row < size; row++) {
    for (let column = 0; column <= row; column++) {
      let rest = covariance[row * size + column]!;
      for (let k = 0; k < column; k++)
        rest -= lower[row * size + k]! * lower[column * size + k]! * diagonal[k]!;
      if (column === row) diagonal[row] = rest;
      else if (diagonal[column]! > 0) lower[row * size + column] = rest / diagonal[column]!;
    }
  }
  return lower;
}

/** Four sums, so that each addition need not wait for the last. */
function dot(a: Float32Array, b: Float32Array): number {
  let [first, second, third, fourth] = [0, 0, 0, 0];
  for (let i = 0; i < a.length; i += 4) {
    first += a[i]! * b[i]!;
    second += a[i + 1]! * b[i + 1]!;
    third += a[i + 2]! * b[i + 2]!;
    fourth += a[i + 3]! * b[i + 3]!;
  }
  return first + second + third + fourth;
}

function covarianceOf(channels: readonly Channel[]): Float64Array {
  const size = channels.length;
  const covariance = new Float64Array(size * size);
  channels.forEach(({ values, mean, variance, errorVariance }, row) => {
    for (const [column, other] of channels.slice(0, row).entries())
      covariance[row * size + column] =
        dot(values, other.values) / values.length - mean * other.mean;
    // A channel that was quiet in the sample may not be so in other images.
    const floor = DAMPING * channels[size >> 1]!.variance;
    covariance[row * size + row] = variance * (1 + DAMPING) + errorVariance + floor;
  });
  return covariance;
}

/** The channels that vary most are rounded first, while many others can still make up for them. */
export function blocksOf(channels: readonly Channel[]): Block[] {
  const order = [...channels.keys()].sort((a, b) => channels[a]!.variance - channels[b]!.variance);
  const count = Math.ceil(order.length / MOST_CHANNELS);
  return Array.from({ length: count }, (_, block) => {
    const inputs = order.filter((_, rank) => rank % count === block);
    const covariance = covarianceOf(inputs.map((input) => channels[input]!));
    return { inputs, factor: lowerFactor(covariance, inputs.length) };
  });
}
