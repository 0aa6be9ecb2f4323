// The baseline runs the file as it is, so its planes take the type and layout of the file's input.
import type { InferenceSession, Tensor } from 'onnxruntime-common';
import type { Size } from '../../base/types';

const INTEGER_ARRAYS = { uint8: Uint8Array, int8: Int8Array, int32: Int32Array };
const isChannelCount = (length: unknown): boolean => length === 1 || length === 3;

/**
 * `dims` has no batch axis. In fp16, where values are held as bits, green stands in for grey. The
 * images past the first `distinct` are copies of the first.
 */
export function inFormOf(
  { type, shape }: InferenceSession.TensorValueMetadata,
  planes: Float32Array | Uint16Array,
  { width, height }: Size,
  order: 'rgb' | 'bgr',
  distinct: number,
): { data: Tensor.DataType; dims: number[] } {
  const channelsLast = isChannelCount(shape.at(-1)) && !isChannelCount(shape.at(-3));
  const channels = shape.at(channelsLast ? -1 : -3) === 1 ? 1 : 3;
  const dims = channelsLast ? [height, width, channels] : [channels, height, width];
  const isInteger = type in INTEGER_ARRAYS;
  if (!channelsLast && channels === 3 && !isInteger) return { data: planes, dims };

  const area = width * height;
  const images = planes.length / (3 * area);
  const FloatArray = type === 'float16' ? Uint16Array : Float32Array;
  const Values = isInteger ? INTEGER_ARRAYS[type as keyof typeof INTEGER_ARRAYS] : FloatArray;
  const data = new Values(images * channels * area);
  const [first, third] = order === 'rgb' ? [0.299, 0.114] : [0.114, 0.299];
  const [pixelStep, planeStep] = channelsLast ? [channels, 1] : [1, area];
  const mixes = channels === 1 && type !== 'float16';
  for (let plane = 0; plane < distinct * channels; plane++) {
    const [image, channel] = [Math.floor(plane / channels), plane % channels];
    const from = planes.subarray(image * 3 * area);
    const start = (channels === 1 ? 1 : channel) * area;
    const target = image * channels * area + channel * planeStep;
    for (let i = 0; i < area; i++) {
      const value = mixes
        ? first * from[i]! + 0.587 * from[area + i]! + third * from[2 * area + i]!
        : from[start + i]!;
      data[target + i * pixelStep] = isInteger
        ? Math.round(value) - (type === 'int8' ? 128 : 0)
        : value;
    }
  }
  for (let copy = distinct; copy < images; copy++)
    data.copyWithin(copy * channels * area, 0, channels * area);
  return { data, dims };
}
