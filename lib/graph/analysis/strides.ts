// How many pixels of the network input one step in each feature map spans.
import { attribute, fedInputs, type Node } from '../../onnx/ir';
import type { Scope } from '../../onnx/scope';

/** What follows these has no place in the image. */
const LOSES_PLACE = /^(Shape|Size|Global\w+Pool)$/;

/** Axis 2 is the height with channels first, and the width with channels last. */
function sliceStep(scope: Scope, { inputs }: Node): number {
  const axes = scope.numbers(inputs[3]) ?? [0, 1, 2, 3];
  return Math.abs(scope.numbers(inputs[4])?.[axes.indexOf(2)] ?? 1);
}

/** NaN where the node's result has a size of its own. */
function shrinking(scope: Scope, node: Node): number {
  const { op, inputs } = node;
  if (op === 'Resize' || op === 'Upsample') {
    const given = [inputs[1], inputs[2]].map((name) => scope.numbers(name));
    const scales = attribute(node, 'scales', 'floats') ?? given.find((each) => each?.length === 4);
    return 1 / (scales?.[2] ?? NaN);
  }
  if (op === 'Slice') return sliceStep(scope, node);
  const factor =
    attribute(node, 'blocksize', 'int') ?? attribute(node, 'strides', 'ints')?.[0] ?? 1;
  return op === 'ConvTranspose' || op === 'DepthToSpace' ? 1 / factor : factor;
}

export function findStrides(scope: Scope): Map<string, number> {
  const strides = new Map(fedInputs(scope.graph).map(({ name }) => [name, 1]));
  for (const node of scope.graph.nodes) {
    if (LOSES_PLACE.test(node.op)) continue;
    // A gate that was pooled from the whole map is spread over the finer input.
    const finest = node.inputs.reduce(
      (least, name) => Math.min(least, strides.get(name) ?? Infinity),
      Infinity,
    );
    const stride = finest * shrinking(scope, node);
    if (!Number.isFinite(stride)) continue;
    for (const name of node.outputs.filter(Boolean)) strides.set(name, stride);
  }
  return strides;
}
