// The kernels, synchronous, on the calling thread.
import { Tensor } from 'onnxruntime-common';
import * as v from 'valibot';
import { invalid } from '../base/invalid';
import { checkOptions, countLimit, integer, number, optionFields, string } from '../base/schemas';
import { arrayKind } from '../base/typed-arrays';
import type { Floats } from '../base/types';
import { elementCount } from '../onnx/ir';
import { callNative } from '../runtime/addon';
import { isTensor } from '../runtime/tensors';

/** Includes Float16Array for a program whose TypeScript library declares it. */
type AnyFloats = typeof globalThis extends { Float16Array: { prototype: infer T } }
  ? Floats | T
  : Floats;

const NMS_OPTIONS = optionFields({
  iouThreshold: number(0, 1),
  scoreThreshold: v.optional(number()),
  maxDetections: v.nullish(countLimit, Infinity),
  classIds: v.optional(
    v.custom<Int32Array>((ids) => arrayKind(ids) === 'Int32Array', 'an Int32Array'),
  ),
});

/** The addon checks the names, which it shares with the operator. */
const RESIZE_OPTIONS = optionFields({
  height: integer(1),
  width: integer(1),
  mode: v.nullish(string, 'linear'),
  coordinates: v.nullish(string, 'half_pixel'),
  rounding: v.nullish(string, 'round_prefer_floor'),
});

const HARD_SIGMOID_OPTIONS = optionFields({
  alpha: v.nullish(number(), 0.2),
  beta: v.nullish(number(), 0.5),
  out: v.unknown(),
});

/** The addon takes fp16 as a Uint16Array. */
function toNative(name: string, values: unknown): Floats {
  const kind = arrayKind(values);
  if (kind === 'Float32Array' || kind === 'Uint16Array') return values as Floats;
  if (kind !== 'Float16Array') {
    throw invalid(name, 'a Float32Array, a Float16Array or a Uint16Array of fp16 bits', values);
  }
  const { buffer, byteOffset, length } = values as Floats;
  return length === 0 ? new Uint16Array(0) : new Uint16Array(buffer, byteOffset, length);
}

function allocateLike<T extends AnyFloats>(values: T, length: number): T {
  const constructor = values.constructor as new (length: number) => T;
  return callNative(() => new constructor(length));
}

interface NmsOptions {
  iouThreshold: number;
  scoreThreshold?: number;
  maxDetections?: number;
  /** Boxes with different ids never suppress each other. */
  classIds?: Int32Array;
}

function suppress(
  kernel: 'nms' | 'rotatedNms',
  boxes: AnyFloats,
  scores: AnyFloats,
  options: NmsOptions,
): Int32Array {
  const { classIds, maxDetections, iouThreshold, scoreThreshold } = checkOptions(
    NMS_OPTIONS,
    options,
  );
  return callNative((native) =>
    native[kernel](
      toNative('boxes', boxes),
      toNative('scores', scores),
      classIds,
      maxDetections,
      iouThreshold,
      scoreThreshold,
    ),
  );
}

/** Boxes are x1, y1, x2, y2. Returns the indices kept, best first. */
export function nms(boxes: AnyFloats, scores: AnyFloats, options: NmsOptions): Int32Array {
  return suppress('nms', boxes, scores, options);
}

/**
 * Boxes are cx, cy, width, height and an angle in radians. As in Ultralytics, a box goes if its
 * ProbIoU with any better one is above the threshold. Returns the indices kept, best first.
 */
export function rotatedNms(boxes: AnyFloats, scores: AnyFloats, options: NmsOptions): Int32Array {
  return suppress('rotatedNms', boxes, scores, options);
}

/** Resizes the last two axes. Defaults: linear, half_pixel, round_prefer_floor. */
export function resize(
  input: Tensor,
  options: {
    width: number;
    height: number;
    mode?: 'nearest' | 'linear';
    coordinates?: 'asymmetric' | 'half_pixel' | 'pytorch_half_pixel' | 'align_corners';
    rounding?: 'floor' | 'ceil' | 'round_prefer_floor' | 'round_prefer_ceil';
  },
): Tensor {
  const { height, width, mode, coordinates, rounding } = checkOptions(RESIZE_OPTIONS, options);
  if (!isTensor(input)) throw invalid('the input', 'a Tensor with its data', input);
  const { type, dims } = input;
  if (type !== 'float32' && type !== 'float16') {
    throw invalid("the input's type", "'float32' or 'float16'", type);
  }
  if (dims.length < 2) throw invalid("the input's dims", 'at least two axes', dims);
  const values = toNative("the input's data", input.data);
  if (values.BYTES_PER_ELEMENT !== (type === 'float32' ? 4 : 2)) {
    throw invalid("the input's data", `an array of ${type}`, input.data);
  }
  const outputDims = [...dims.slice(0, -2), height, width];
  const output = allocateLike(values, elementCount(outputDims));
  callNative((native) =>
    native.resize(values, dims, output, outputDims, mode, coordinates, rounding),
  );
  return new Tensor(type, output, outputDims);
}

/** Defaults are ONNX's: alpha 0.2, beta 0.5. PyTorch's alpha is 1/6. `out` may be the input. */
export function hardSigmoid<T extends AnyFloats>(
  input: T,
  options: { alpha?: number; beta?: number; out?: T } = {},
): T {
  const { alpha, beta, out: given } = checkOptions(HARD_SIGMOID_OPTIONS, options);
  const values = toNative('the input', input);
  const out = (given as T | undefined) ?? allocateLike(input, input.length);
  const target = toNative('out', out);
  // A shifted view of the same memory would be overwritten before it is read.
  const shifted = target.buffer === values.buffer && target.byteOffset !== values.byteOffset;
  callNative((native) =>
    native.hardSigmoid(shifted ? values.slice() : values, target, alpha, beta),
  );
  return out;
}
