// Before: opset 7 to 10, where Slice, TopK, Clip and Pad take their settings as attributes
// After:  opset 11, where they are inputs. Its Resize is the first that can name its coordinates
import { HalfboxError } from '../../base/errors';
import type { Change } from '../../base/types';
import type { Builder } from '../../onnx/build';
import { attribute, DataType, isStandard, type Model, nameOf, type Node } from '../../onnx/ir';
import { rewriteNodes } from '../../onnx/rewrite';
import type { Scope } from '../../onnx/scope';
import { signatureOf } from '../../onnx/signatures';

/** The attributes that became inputs, in the order of those inputs. */
const MOVED = new Map([
  ['Slice', ['starts', 'ends', 'axes']],
  ['TopK', ['k']],
  ['Clip', ['min', 'max']],
  ['Pad', ['pads', 'value']],
]);

function toInput(node: Node, name: string, scope: Scope, builder: Builder): string {
  const found = node.attributes.get(name);
  if (!found) return '';
  const { kind, value } = found;
  node.attributes.delete(name);
  if (kind === 'float') {
    return builder.constant(scope.type(node.inputs[0]) ?? DataType.float32, [], [value]);
  }
  const list = kind === 'int' ? [value] : kind === 'ints' ? [...value] : undefined;
  return list ? builder.constant(DataType.int64, [list.length], list) : '';
}

export function raiseToOpset11(model: Model): Change[] {
  const opset = model.opsets.get('') ?? 0;
  if (opset >= 11) return [];
  const rewritten = rewriteNodes(model, (node, scope, builder) => {
    if (node.domain !== '') return false;
    const wasRemoved =
      (isStandard(node, 'Scan') && opset < 9) || attribute(node, 'spatial', 'int') === 0;
    if (wasRemoved || !signatureOf(node, model.opsets)) {
      throw new HalfboxError(
        'UNSUPPORTED_OPTION',
        `This Resize needs opset 11 in a standard graph, and the node '${nameOf(node)}' ` +
          `(${node.op}) has no form there. Set kernels to 'auto', or on a GPU to 'all'.`,
      );
    }
    if (node.op === 'Scatter') node.op = 'ScatterElements';
    if (node.op === 'BatchNormalization') return node.attributes.delete('spatial');
    const moved = MOVED.get(node.op) ?? [];
    if (!moved.some((name) => node.attributes.has(name))) return false;
    node.inputs = [node.inputs[0]!, ...moved.map((name) => toInput(node, name, scope, builder))];
    return true;
  });
  model.opsets.set('', 11);
  const message = `Raised the opset from ${opset} to 11, for its Resize.`;
  return [{ code: 'RAISE_OPSET', message, nodes: rewritten.map(nameOf) }];
}
