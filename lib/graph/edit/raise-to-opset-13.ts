// Before: opset 11 or 12, where axes and sizes are attributes, and Softmax takes in all later axes
// After:  opset 13, the first whose DequantizeLinear has a scale for each channel
import { HalfboxError } from '../../base/errors';
import { describe } from '../../base/invalid';
import { type Builder, int } from '../../onnx/build';
import { attribute, DataType, isStandard, type Model, nameOf, type Node } from '../../onnx/ir';
import { rewriteNodes } from '../../onnx/rewrite';
import type { Scope } from '../../onnx/scope';

/** The attribute that became the second input. */
const MOVED = new Map([
  ['Squeeze', 'axes'],
  ['Unsqueeze', 'axes'],
  ['ReduceSum', 'axes'],
  ['Split', 'split'],
]);

const KEEP_RANK = ['Concat', 'Split', 'Slice', 'Cast', 'Identity'];

/** As far as the nodes that exporters put ahead of a Softmax show it. */
function rankOf(scope: Scope, name: string | undefined): number | undefined {
  let node = scope.producer(name);
  while (isStandard(node, ...KEEP_RANK)) node = scope.producer(node!.inputs[0]);
  if (isStandard(node, 'Transpose')) return attribute(node!, 'perm', 'ints')?.length;
  if (!isStandard(node, 'Reshape')) return undefined;
  const parts = scope.producerOfType(node!.inputs[1], 'Concat')?.inputs ?? [node!.inputs[1]];
  const lengths = parts.map((part) => {
    const wrapped = scope.producerOfType(part, 'Unsqueeze');
    return wrapped ? 1 : scope.constant(part)?.dims[0];
  });
  return lengths.includes(undefined) ? undefined : lengths.reduce((sum, each) => sum! + each!);
}

function raiseSoftmax(node: Node, scope: Scope, builder: Builder): void {
  const [input = ''] = node.inputs;
  const axis = attribute(node, 'axis', 'int') ?? 1;
  if (axis === -1 || axis + 1 === rankOf(scope, input)) {
    node.attributes.set('axis', int(axis));
    return;
  }
  const rows = builder.value(node.op, [builder.value('Flatten', [input], { axis: int(axis) })]);
  const inputs = [rows, builder.value('Shape', [input])];
  Object.assign(node, { op: 'Reshape', inputs, attributes: new Map() });
}

function raiseResize(node: Node, scope: Scope): boolean {
  if (attribute(node, 'coordinate_transformation_mode', 'string') === 'tf_half_pixel_for_nn') {
    throw new HalfboxError(
      'UNSUPPORTED_MODEL',
      `The Resize node ${describe(nameOf(node))} has no form at opset 13. Export the model at that opset or a later one.`,
    );
  }
  // Empty scales stood for none.
  if (!node.inputs[3]) return false;
  node.inputs[2] = '';
  if (scope.numbers(node.inputs[1])?.length === 0) node.inputs[1] = '';
  return true;
}

/** Returns the nodes that it rewrote. */
export function raiseToOpset13(model: Model): Node[] {
  const rewritten = rewriteNodes(model, (node, scope, builder) => {
    if (node.domain !== '') return false;
    if (node.op === 'Dropout') return node.attributes.delete('ratio');
    if (node.op === 'Resize') return raiseResize(node, scope);
    if (isStandard(node, 'Softmax', 'LogSoftmax', 'Hardmax')) {
      raiseSoftmax(node, scope, builder);
      return true;
    }
    const moved = MOVED.get(node.op) ?? '';
    const values = attribute(node, moved, 'ints');
    if (!values) return false;
    node.inputs = [node.inputs[0]!, builder.constant(DataType.int64, [values.length], [...values])];
    return node.attributes.delete(moved);
  });
  model.opsets.set('', 13);
  return rewritten;
}
