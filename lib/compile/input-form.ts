// Which of a model's inputs is the image, and how it is laid out.
import { beforeQuantisation, isConv } from '../graph/analysis/convs';
import { carriesContents, Flow } from '../graph/analysis/flow';
import {
  attribute,
  DataType,
  fedInputs,
  isHalfOrSingle,
  isStandard,
  type Node,
  type Value,
} from '../onnx/ir';
import type { Scope } from '../onnx/scope';

export const INT8 = 3;
const INTEGERS: readonly (number | undefined)[] = [DataType.uint8, INT8, DataType.int32];

/** These leave every axis where it is, and as many channels as there were. */
const KEEP_CHANNELS = `
  Add Sub Mul Div Clip QuantizeLinear DequantizeLinear DynamicQuantizeLinear BatchNormalization
  InstanceNormalization AveragePool MaxPool Pad Resize Upsample`
  .trim()
  .split(/\s+/);
const KEEP_AXES = [...KEEP_CHANNELS, 'Slice', 'Split', 'Concat', 'SpaceToDepth'];

export interface InputForm {
  value: Value;
  /** A letter for each axis. */
  axes: 'nchw' | 'nhwc' | 'chw' | 'hwc';
  channels: number;
  /** A convolution reads it, with the channels on that axis. */
  isConfirmed: boolean;
}

/** The letters of the axes after a node that only casts or rearranges its first input. */
export function axesAfter(scope: Scope, node: Node, axes: string): string | undefined {
  if (isStandard(node, 'Cast', 'Identity')) return axes;
  if (isStandard(node, 'Unsqueeze'))
    return axes.length === 3 && scope.axes(node)?.join() === '0' ? `n${axes}` : undefined;
  const order = isStandard(node, 'Transpose') ? attribute(node, 'perm', 'ints') : undefined;
  return order?.length === axes.length
    ? order.map((axis) => axes[axis] ?? '?').join('')
    : undefined;
}

function channelsRead(scope: Scope, conv: Node): number | undefined {
  const weights = conv.inputs[conv.op === 'QLinearConv' ? 3 : 1];
  const perGroup = scope.constant(beforeQuantisation(scope, weights))?.dims[1];
  return perGroup && perGroup * (attribute(conv, 'group', 'int') ?? 1);
}

/** The letters of the axes at the first convolution, and the channels that it asks of the input. */
function atFirstConv(
  scope: Scope,
  input: string,
  inputAxes: string,
): { axes: string; channels?: number } | undefined {
  const reached = new Map([[input, { axes: inputAxes, keepsChannels: true }]]);
  for (const node of scope.graph.nodes) {
    const before = node.inputs.map((name) => reached.get(name)).find(Boolean);
    if (!before) continue;
    if (isConv(node)) {
      const channels = before.keepsChannels ? channelsRead(scope, node) : undefined;
      return { axes: before.axes, channels };
    }
    const moved = axesAfter(scope, node, before.axes);
    if (!moved && !KEEP_AXES.includes(node.op)) continue;
    const keepsChannels = before.keepsChannels && (!!moved || KEEP_CHANNELS.includes(node.op));
    reached.set(node.outputs[0]!, { axes: moved ?? before.axes, keepsChannels });
  }
  return undefined;
}

function formOf(scope: Scope, value: Value): InputForm | undefined {
  const { name, type, dims = [] } = value;
  const isPixels = isHalfOrSingle(type) || INTEGERS.includes(type);
  if (!isPixels || (dims.length !== 3 && dims.length !== 4)) return undefined;
  const layouts = dims.length === 4 ? (['nchw', 'nhwc'] as const) : (['chw', 'hwc'] as const);
  const forms = layouts.flatMap((axes) => {
    const declared = dims[axes.indexOf('c')];
    if (declared !== undefined && declared !== 1 && declared !== 3) return [];
    const conv = atFirstConv(scope, name, axes);
    const isConfirmed = conv?.axes[1] === 'c';
    const channels = declared ?? (isConfirmed && conv.channels === 1 ? 1 : 3);
    // Masks and rows of tokens have such shapes too, as in [1, height, width] or [1, 16, ?].
    const isUsual = axes.endsWith('chw') && channels === 3 && isHalfOrSingle(type);
    const isPlausible = isConfirmed || isUsual || declared === 3 || axes.length === 4;
    const rank = 2 * Number(isConfirmed) + Number(declared !== undefined);
    return isPlausible ? [{ form: { value, axes, channels, isConfirmed }, rank }] : [];
  });
  return forms.sort((a, b) => b.rank - a.rank)[0]?.form;
}

/** A mask may have the shape of an image too, but seldom has three colours or feeds a convolution. */
export function findInputForm(scope: Scope): InputForm | undefined {
  const likelihood = ({ value, axes, channels, isConfirmed }: InputForm): number =>
    8 * Number(isConfirmed) +
    4 * Number(channels === 3) +
    2 * Number(axes.length === 4) +
    Number(isHalfOrSingle(value.type));
  const forms = fedInputs(scope.graph).flatMap((value) => formOf(scope, value) ?? []);
  return forms.sort((a, b) => likelihood(b) - likelihood(a))[0];
}

/** Whether the image meets a Resize before it meets a convolution, in a subgraph too. */
export function resizesImage(scope: Scope, input: string): boolean {
  const flow = new Flow(scope);
  const image = flow.forward([input], (edge) => carriesContents(edge) && !isConv(edge.node));
  return flow.nodes.some(
    ({ op, inputs }) => ['Resize', 'Upsample'].includes(op) && image.has(inputs[0]!),
  );
}
