// The sliding window of a Conv or a pooling node.
import { attribute, type Node } from '../../onnx/ir';

const MAX_KERNEL_SIZE = 15;
const MAX_DILATION = 32;

/** The same along both axes. */
export interface Window {
  kernelSize: number;
  stride: number;
  dilation: number;
  /** Above and to the left. */
  padding: number;
  endPadding: number;
}

export const POINT: Window = { kernelSize: 1, stride: 1, dilation: 1, padding: 0, endPadding: 0 };

export const spanOf = ({ kernelSize, dilation }: Window): number => (kernelSize - 1) * dilation + 1;

/** The one value of a pair whose values are the same, and otherwise NaN. */
const ofBoth = ([first, second, ...more]: readonly number[]): number =>
  first === second && more.length === 0 ? (first ?? NaN) : NaN;

/** Whether halfbox's kernels take it. */
export function isUsual(window: Window): boolean {
  const { kernelSize, stride, dilation, padding, endPadding } = window;
  return (
    kernelSize <= MAX_KERNEL_SIZE &&
    dilation >= 1 &&
    dilation <= MAX_DILATION &&
    [1, 2].includes(stride) &&
    [padding, endPadding].every((length) => length >= 0 && length < spanOf(window))
  );
}

function paddingOf(node: Node, window: Window, sides: readonly number[] = []): number[] {
  const automatic = attribute(node, 'auto_pad', 'string') ?? 'NOTSET';
  const pads = attribute(node, 'pads', 'ints') ?? [0, 0, 0, 0];
  if (automatic === 'NOTSET') return [ofBoth(pads.slice(0, 2)), ofBoth(pads.slice(2))];
  if (node.attributes.has('pads') || window.dilation > 1) return [];
  if (automatic === 'VALID') return [0, 0];
  const lastStep = window.stride === 1 ? 1 : ofBoth(sides.map((length) => 2 - (length % 2)));
  const total = window.kernelSize - lastStep;
  const halves = [Math.floor(total / 2), Math.ceil(total / 2)];
  return automatic === 'SAME_UPPER' ? halves : automatic === 'SAME_LOWER' ? halves.reverse() : [];
}

/** Automatic padding may depend on `sides`, the input's height and width. */
export function readWindow(
  node: Node,
  kernel: readonly number[] = [],
  sides?: readonly number[],
): Window | undefined {
  const step = (name: string): number => ofBoth(attribute(node, name, 'ints') ?? [1, 1]);
  const unpadded = {
    ...POINT,
    kernelSize: ofBoth(kernel),
    stride: step('strides'),
    dilation: step('dilations'),
  };
  const [padding = NaN, endPadding = NaN] = paddingOf(node, unpadded, sides);
  const window = { ...unpadded, padding, endPadding };
  return isUsual(window) ? window : undefined;
}

export const keepsExtent = (window: Window): boolean =>
  window.stride === 1 && spanOf(window) === window.padding + window.endPadding + 1;
