// Rounds a layer's weights so that its output changes least, and moves its bias to keep the mean.
import { numbersOf } from '../onnx/stored-tensor';
import type { Channels } from './channels';
import { type Block, blocksOf, lowerFactor } from './feedback';
import { type Kernel, kernelOf } from './kernel';
import type { Layer } from './layers';

/** Without VNNI, runtimes add two products of a byte and a weight in 16 bits, which this cannot overflow. */
const DENSE_LIMIT = 64;
const DEPTHWISE_LIMIT = 127;

/** Runtimes hold the bias in 32 bits, as a multiple of the input's scale times the weights'. */
const BIAS_LIMIT = 2 ** 29;
const SMALLEST_SCALE = 1e-12;

const ALONE: Block[] = [{ inputs: [0], factor: new Float64Array(1) }];

export interface RoundedWeights {
  levels: Int8Array;
  scales: Float32Array;
  bias: Float32Array;
}

/** Rounds one output's weights for one block of inputs. `weights` are in steps. */
function roundBlock(
  weights: Float32Array,
  levels: Int8Array,
  { inputs, factor }: Block,
  { positions, window, limit }: { positions: number; window: Float64Array; limit: number },
): void {
  const size = inputs.length;
  const carried = new Float64Array(size * positions);
  for (let row = size - 1; row >= 0; row--) {
    for (let position = positions - 1; position >= 0; position--) {
      const [at, start] = [inputs[row]! * positions + position, position * size];
      let wanted = weights[at]! + carried[start + row]!;
      for (let later = position + 1; later < positions; later++)
        wanted += window[later * positions + position]! * carried[later * size + row]!;
      levels[at] = Math.max(-limit, Math.min(limit, Math.round(wanted)));
      const error = weights[at]! - levels[at];
      carried[start + row]! += error;
      for (let column = 0; column < row; column++)
        carried[start + column]! += factor[row * size + column]! * error;
    }
  }
}

/** How much lower the mean of one output is, with its weights and its input rounded. */
function meanShortfall(kernel: Kernel, output: number, levels: Int8Array, scale: number): number {
  const { weights, inputs, positions } = kernel;
  let shortfall = 0;
  for (let input = 0; input < inputs; input++) {
    const { mean, meanError } = kernel.channelOf(output, input);
    for (let i = input * positions; i < (input + 1) * positions; i++) {
      const weight = weights[output * levels.length + i]!;
      shortfall += weight * mean - levels[i]! * scale * (mean + meanError);
    }
  }
  return shortfall;
}

export function roundWeights(layer: Layer, channels: Channels, inputScale: number): RoundedWeights {
  const kernel = kernelOf(layer, channels);
  const { weights, outputs, inputs, positions, correlations } = kernel;
  const limit = layer.isDepthwise ? DEPTHWISE_LIMIT : DENSE_LIMIT;
  const blocks = layer.isDepthwise ? ALONE : blocksOf(channels.each);
  const settings = { positions, window: lowerFactor(correlations, positions), limit };
  const levels = new Int8Array(weights.length);
  const scales = new Float32Array(outputs);
  const bias = new Float32Array(outputs);
  if (layer.bias) bias.set(numbersOf(layer.bias)!);

  for (let output = 0; output < outputs; output++) {
    const span = [output * inputs * positions, (output + 1) * inputs * positions];
    const [own, ownLevels] = [weights.subarray(...span), levels.subarray(...span)];
    const largest = own.reduce((most, weight) => Math.max(most, Math.abs(weight)), 0);
    const forBias = Math.abs(bias[output]!) / inputScale / BIAS_LIMIT;
    const scale = Math.fround(Math.max(largest / limit, forBias, SMALLEST_SCALE));
    const steps = own.map((weight) => weight / scale);
    for (const block of blocks) roundBlock(steps, ownLevels, block, settings);
    scales[output] = scale;
    bias[output]! += meanShortfall(kernel, output, ownLevels, scale);
  }
  return { levels, scales, bias };
}
