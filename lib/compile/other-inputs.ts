// Computes the inputs that a model takes beside its image: masks and scale factors.
import { HalfboxError } from '../base/errors';
import { describe } from '../base/invalid';
import type { Size } from '../base/types';
import { isInputSide } from '../families/limits';
import { type Builder, int } from '../onnx/build';
import { DataType, elementCount, type Value } from '../onnx/ir';
import type { Scope } from '../onnx/scope';
import type { NetworkInput } from './network-input';

const { float32, int64 } = DataType;

/** Room for any small input, beside even the smallest image. */
const SPARE_VALUES = 2 ** 24;

/** A dynamic axis is the batch's if it comes first, and else the network input's height or width. */
function lengthsOf(
  { dims = [] }: Value,
  { value: image }: NetworkInput,
): (number | 'height' | 'width')[] {
  const batch = image.dims!.length === 4 ? image.dims![0] : undefined;
  return dims.map((length, axis) => {
    if (length !== undefined) return length;
    if (axis === 0) return batch ?? 1;
    return (['width', 'height'] as const)[dims.length - 1 - axis] ?? 1;
  });
}

/** They are allocated on their declared shapes' word, so they may be no larger than the image. */
export function checkOtherInputs(input: NetworkInput, inputSize: Size): void {
  const limit = SPARE_VALUES + (input.batch ?? 1) * 3 * inputSize.height * inputSize.width;
  let total = 0;
  for (const other of input.others) {
    const dims = lengthsOf(other, input).map((each) =>
      typeof each === 'number' ? each : inputSize[each],
    );
    total += elementCount(dims);
    if (total <= limit && dims.every((length) => isInputSide(length || 1))) continue;
    const message = `The model's input ${describe(other.name)} has the shape ${describe(dims)}`;
    throw new HalfboxError(
      'UNSUPPORTED_MODEL',
      `${message}, which is too large for a mask or a scale factor. InferenceSession runs any ONNX model.`,
    );
  }
}

export function addOnes(builder: Builder, other: Value, input: NetworkInput): void {
  const { name: image, dims } = input.value;
  const lengths = lengthsOf(other, input).map((length) => {
    if (typeof length === 'number') return builder.constant(int64, [1], [length]);
    const axis = builder.constant(int64, [1], [dims!.length - (length === 'height' ? 2 : 1)]);
    return builder.value('Gather', [builder.value('Shape', [image]), axis]);
  });
  const shape =
    lengths.length > 0
      ? builder.value('Concat', lengths, { axis: int(0) })
      : builder.constant(int64, [0], []);
  const ones = builder.value('Expand', [builder.constant(float32, [], [1]), shape]);
  builder.node('Cast', [ones], [other.name], { to: int(other.type ?? float32) });
}

/**
 * Whether each position along one axis of a mask lies on the image. A mask with a fixed length
 * samples the network input as a nearest resize would.
 */
function coveredAlong(
  builder: Builder,
  placement: string,
  axis: 0 | 1,
  fixed: number | undefined,
): string {
  const scalar = (value: number): string => builder.constant(int64, [], [value]);
  const [whole, start, placed] = [0, 2, 4].map((first) =>
    builder.value('Gather', [placement, scalar(first + axis)]),
  ) as [string, string, string];
  const length = fixed === undefined ? whole : scalar(fixed);
  const steps = builder.value('Range', [scalar(0), length, scalar(1)]);
  const positions = builder.value('Div', [builder.value('Mul', [steps, whole]), length]);
  const covered = builder.value('And', [
    builder.value('Not', [builder.value('Less', [positions, start])]),
    builder.value('Less', [positions, builder.value('Add', [start, placed])]),
  ]);
  const shape = builder.constant(int64, [3], axis === 0 ? [1, -1, 1] : [1, 1, -1]);
  return builder.value('Reshape', [covered, shape]);
}

/** A [batch, height, width] mask, with 1 on each image and 0 on its padding. */
export function addPaddingMask(
  { model }: Scope,
  builder: Builder,
  { name, type = float32, dims = [] }: Value,
  placements: readonly string[],
): void {
  if ((model.opsets.get('') ?? 0) < 11) {
    const message = `The model's input ${describe(name)} cannot be computed below opset 11.`;
    throw new HalfboxError('UNSUPPORTED_MODEL', `${message} Export it with a later one.`);
  }
  const masks = placements.map((placement) =>
    builder.value('And', [
      coveredAlong(builder, placement, 0, dims[1]),
      coveredAlong(builder, placement, 1, dims[2]),
    ]),
  );
  const joined = builder.value('Concat', masks, { axis: int(0) });
  builder.node('Cast', [joined], [name], { to: int(type) });
}
