// The resizing that a graph does to the image ahead of its network.
import type { Size } from '../../base/size';
import { isStandard, type Node } from '../../onnx/ir';
import { isConv } from './convs';
import type { Flow } from './flow';
import { nodesBehind, staysBehindLayers } from './selection-controls';
import { carriesValues } from './value-sources';

/** Anything less is a scale, or the border of a convolution. */
const SMALLEST_SIDE = 16;

export interface InnerResize {
  /** Known where every image is stretched to one size. */
  size: Size | undefined;
  /** The boxes are computed from the image's size before that, so they are scaled back. */
  isUndone: boolean;
}

/** tf2onnx joins constant sides to the image's batch and channels, or divides them by its sides. */
function sizeOf(flow: Flow, resize: Node): Size | undefined {
  const scope = flow.scopeOf(resize);
  const sizes = resize.inputs.findLast(Boolean);
  const joined = scope.producerOfType(sizes, 'Concat')?.inputs ?? [sizes];
  const sides = joined.map((name) => scope.producerOfType(name, 'Div')?.inputs[0] ?? name);
  const [height, width] = sides.flatMap((name) => scope.numbers(name) ?? NaN).slice(-2);
  const isSize =
    height && width && Number.isInteger(height) && Math.min(height, width) >= SMALLEST_SIDE;
  return isSize ? { width, height } : undefined;
}

export function findInnerResize(flow: Flow, boxes: string): InnerResize | undefined {
  const inputs = flow.root.graph.inputs.map(({ name }) => name);
  const image = flow.forward(inputs, (edge) => staysBehindLayers(edge) && carriesValues(edge));
  const readers = flow.nodes.filter((node) => !isConv(node) && image.has(node.inputs[0] ?? ''));
  const [resize, ...more] = readers.filter(({ op }) => op === 'Resize' || op === 'Upsample');
  if (!resize) return undefined;
  const resized = flow.dependents(resize.outputs);
  const measuresImage = (node: Node): boolean =>
    isStandard(node, 'Shape') && image.has(node.inputs[0]!) && !resized.has(node.inputs[0]!);
  const letterboxes = (node: Node): boolean =>
    isStandard(node, 'Pad') &&
    !flow
      .scopeOf(node)
      .numbers(node.inputs[1])
      ?.every((pad) => pad < SMALLEST_SIDE);
  const onlyStretches = more.length === 0 && !readers.some(letterboxes);
  return {
    size: onlyStretches ? sizeOf(flow, resize) : undefined,
    isUndone: nodesBehind(flow, [boxes], carriesValues).some(measuresImage),
  };
}
