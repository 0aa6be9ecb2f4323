// The height and width of a network's feature maps, followed from its input by their strides.
import type { Size } from '../../base/types';
import { attribute, DataType, fedInputs, isStandard, type Node } from '../../onnx/ir';
import type { Scope } from '../../onnx/scope';
import { beforeQuantisation, isConv } from './convs';

/** A Focus layer stacks the four pixels of each 2 × 2 block. */
const FOCUS_CHANNELS = 12;

const shrunk = ({ width, height }: Size, down = 1, across = 1): Size => ({
  width: Math.ceil(width / across),
  height: Math.ceil(height / down),
});

function resized(scope: Scope, node: Node, size: Size): Size | undefined {
  for (const name of node.inputs.slice(1).reverse()) {
    const [height, width] = scope.numbers(name)?.slice(-2) ?? [];
    if (!height || !width) continue;
    const isSize = scope.type(name) === DataType.int64;
    return isSize ? { width, height } : shrunk(size, 1 / height, 1 / width);
  }
  return undefined;
}

function sliced(scope: Scope, { inputs }: Node, size: Size): Size {
  const [axes, steps] = [scope.numbers(inputs[3]) ?? [0, 1, 2, 3], scope.numbers(inputs[4])];
  const step = (axis: number): number =>
    Math.abs(steps?.[axes.findIndex((each) => each === axis || each === axis - 4)] ?? 1);
  return shrunk(size, step(2), step(3));
}

function sizeAfter(scope: Scope, node: Node, size: Size): Size | undefined {
  if (isStandard(node, 'Shape', 'Size') || node.op.includes('Global')) return undefined;
  if (node.op === 'Resize' || node.op === 'Upsample') return resized(scope, node, size);
  if (node.op === 'Slice') return sliced(scope, node, size);
  const block = attribute(node, 'blocksize', 'int');
  const [down = 1, across = 1] = block
    ? [block, block]
    : (attribute(node, 'strides', 'ints') ?? []);
  const enlarges = isStandard(node, 'ConvTranspose', 'DepthToSpace');
  return enlarges ? shrunk(size, 1 / down, 1 / across) : shrunk(size, down, across);
}

/**
 * An estimate that takes every window to be padded, and every other node to keep the largest size
 * that it reads. A value whose size is lost, as after a computed Resize, is left out.
 */
export function featureSizes(scope: Scope, image: string, size: Size): Map<string, Size> {
  const sizes = new Map([[image, size]]);
  for (const node of scope.graph.nodes) {
    let largest: Size | undefined;
    for (const name of node.inputs) {
      const each = sizes.get(name);
      if (each && each.width * each.height > (largest ? largest.width * largest.height : 0))
        largest = each;
    }
    if (!largest) continue;
    // Focus is also written with Reshapes, or on other axes, where only the weights show it.
    if (isConv(node) && (largest.width === size.width || largest.height === size.height)) {
      const weights = scope.constant(beforeQuantisation(scope, node.inputs[1]));
      if (weights?.dims[1] === FOCUS_CHANNELS) largest = shrunk(size, 2, 2);
    }
    const after = sizeAfter(scope, node, largest);
    // The other outputs of a dynamic quantisation are single numbers.
    const maps = node.op === 'DynamicQuantizeLinear' ? node.outputs.slice(0, 1) : node.outputs;
    if (after) for (const name of maps.filter(Boolean)) sizes.set(name, after);
  }
  return sizes;
}

/** How many pixels of the network input one step in a feature map spans. */
export function strideFinder(scope: Scope): (name: string | undefined) => number | undefined {
  // Any stride divides it, so that nothing is rounded.
  const side = 3 * 5 * 2 ** 20;
  const image = fedInputs(scope.graph).find(({ dims }) => dims?.length === 4);
  const sizes = featureSizes(scope, image?.name ?? '', { width: side, height: side });
  return (name) => {
    const stride = side / (sizes.get(name ?? '')?.width ?? NaN);
    return stride >= 1 && stride <= 4096 ? stride : undefined;
  };
}
