// The sliding window of a Conv or a pooling node.
import { attribute, type Node } from '../../onnx/ir';

const MAX_KERNEL_SIZE = 15;

export interface Window {
  kernelSize: number;
  stride: number;
  padding: number;
}

/** The one value of a list whose values are all the same. */
function uniform(
  values: readonly number[] | undefined,
  length: number,
  usual?: number,
): number | undefined {
  if (!values) return usual;
  return values.length === length && values.every((value) => value === values[0])
    ? values[0]
    : undefined;
}

export function readWindow(node: Node, kernel: readonly number[] | undefined): Window | undefined {
  const list = (name: string): readonly number[] | undefined => attribute(node, name, 'ints');
  const kernelSize = uniform(kernel, 2) ?? 0;
  const stride = uniform(list('strides'), 2, 1) ?? 0;
  const padding = uniform(list('pads'), 4, 0) ?? -1;
  const isPlain =
    uniform(list('dilations'), 2, 1) === 1 &&
    (attribute(node, 'auto_pad', 'string') ?? 'NOTSET') === 'NOTSET';
  const fits =
    kernelSize <= MAX_KERNEL_SIZE &&
    padding >= 0 &&
    padding < kernelSize &&
    [1, 2].includes(stride);
  return isPlain && fits ? { kernelSize, stride, padding } : undefined;
}

export const keepsExtent = ({ kernelSize, stride, padding }: Window): boolean =>
  stride === 1 && kernelSize === 2 * padding + 1;
