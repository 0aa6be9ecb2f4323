// What a layer's input is like, channel by channel, and what rounding does to it.
import type { Quantisation } from '../graph/nchwc/features';
import { type Sample, SAMPLED_PIXELS } from './pixel-sample';

/** In steps. One clipped value in the sample must not pass for a bias. */
const LARGEST_ERROR = 2;
const MOST_CORRELATION = 0.95;

export interface Channel {
  values: Float32Array;
  mean: number;
  variance: number;
  /** Of the rounded value less the real one. */
  meanError: number;
  errorVariance: number;
}

export interface Channels {
  each: Channel[];
  /** Between neighbouring pixels. */
  correlation: number;
}

function describeChannel(values: Float32Array, { scale, zero }: Quantisation): Channel {
  let [sum, squares, errors, squaredErrors] = [0, 0, 0, 0];
  for (let i = 0; i < values.length; i++) {
    const value = values[i]!;
    const level = value / scale;
    const off = Math.max(-zero, Math.min(255 - zero, Math.floor(level + 0.5))) - level;
    const error = scale * Math.max(-LARGEST_ERROR, Math.min(LARGEST_ERROR, off));
    sum += value;
    squares += value * value;
    errors += error;
    squaredErrors += error * error;
  }
  const [mean, meanError] = [sum / values.length, errors / values.length];
  const variance = Math.max(0, squares / values.length - mean ** 2);
  const errorVariance = Math.max(0, squaredErrors / values.length - meanError ** 2);
  return { values, mean, variance, meanError, errorVariance };
}

export function describeChannels({ values, roughness }: Sample, rounding: Quantisation): Channels {
  const each = Array.from({ length: values.length / SAMPLED_PIXELS }, (_, i) =>
    describeChannel(values.subarray(i * SAMPLED_PIXELS, (i + 1) * SAMPLED_PIXELS), rounding),
  );
  const variance = each.reduce((sum, channel) => sum + channel.variance, 0);
  const correlation = 1 - roughness / (2 * variance) || 0;
  return { each, correlation: Math.max(0, Math.min(MOST_CORRELATION, correlation)) };
}
