// A layer's weights as numbers, by output, then by input, then by position in the window.
import { attribute } from '../onnx/ir';
import { numbersOf } from '../onnx/stored-tensor';
import type { Channel, Channels } from './channels';
import type { Layer } from './layers';

export interface Kernel {
  weights: Float32Array;
  outputs: number;
  /** For each output. */
  inputs: number;
  positions: number;
  /** The channel that an output reads as one of its inputs. */
  channelOf: (output: number, input: number) => Channel;
  /** Between the pixels under each two positions, taken to decay with their distance. */
  correlations: Float64Array;
}

export function kernelOf({ node, weights, isDepthwise }: Layer, channels: Channels): Kernel {
  const [outputs = 0, inputs = 0, height = 0, width = 0] = weights.dims;
  const [down = 1, across = 1] = attribute(node, 'dilations', 'ints') ?? [];
  const positions = height * width;
  const correlations = Float64Array.from({ length: positions ** 2 }, (_, i) => {
    const [a, b] = [Math.floor(i / positions), i % positions];
    const rows = Math.abs(Math.floor(a / width) - Math.floor(b / width));
    return channels.correlation ** (rows * down + Math.abs((a % width) - (b % width)) * across);
  });
  return {
    weights: new Float32Array(numbersOf(weights)!),
    channelOf: (output, input) => channels.each[isDepthwise ? output : input]!,
    ...{ outputs, inputs, positions, correlations },
  };
}

/** The variance that rounding the input adds to the layer's output, as a share of its own. */
export function noiseShare(kernel: Kernel): number {
  const { weights, outputs, inputs, positions, correlations } = kernel;
  let [noise, signal] = [0, 0];
  for (let pair = 0; pair < outputs * inputs; pair++) {
    const { variance, errorVariance } = kernel.channelOf(Math.floor(pair / inputs), pair % inputs);
    const start = pair * positions;
    for (let a = 0; a < positions; a++) {
      const weight = weights[start + a]!;
      let together = 0;
      for (let b = 0; b < positions; b++)
        together += weights[start + b]! * correlations[a * positions + b]!;
      noise += errorVariance * weight * weight;
      signal += variance * weight * together;
    }
  }
  return noise === 0 ? 0 : noise / signal;
}
