// Before: Transpose ▸ Softmax ▸ a 1 × 1 Conv with one output, as in the DFL of YOLOv8's head
// After:  halfbox.SoftmaxMean, which reads the logits once and where they lie
import type { Change } from '../../base/types';
import { floats, int } from '../../onnx/build';
import { attribute, DOMAIN, isHalfOrSingle, isStandard, type Model } from '../../onnx/ir';
import { rewriteNodes } from '../../onnx/rewrite';
import type { Scope } from '../../onnx/scope';
import { readWindow } from '../analysis/window';
import { report } from '../edit/change';

const MOST_BINS = 256;

/** A value of rank 4, with its axis for each of the Conv's. */
interface View {
  name: string;
  axes: number[];
}

function beforeTransposes(scope: Scope, view: View): View {
  const node = scope.producerOfType(view.name, 'Transpose');
  const order = node && attribute(node, 'perm', 'ints');
  if (order?.toSorted().join() !== '0,1,2,3') return view;
  return { name: node!.inputs[0]!, axes: view.axes.map((axis) => order[axis]!) };
}

/** The logits whose Softmax, along the channels of a Conv, is that Conv's input. */
function findLogits(scope: Scope, name: string): View | undefined {
  const probabilities = beforeTransposes(scope, { name, axes: [0, 1, 2, 3] });
  const softmax = scope.producerOfType(probabilities.name, 'Softmax');
  if (!softmax) return undefined;
  // Before opset 13, Softmax spans every axis from its own to the last.
  const isOld = (scope.model.opsets.get('') ?? 0) < 13;
  const given = attribute(softmax, 'axis', 'int') ?? (isOld ? 1 : -1);
  const axis = given < 0 ? given + 4 : given;
  if (axis !== probabilities.axes[1] || (isOld && axis !== 3)) return undefined;
  const direct = { ...probabilities, name: softmax.inputs[0]! };
  const once = beforeTransposes(scope, direct);
  return [beforeTransposes(scope, once), once, direct].find(({ axes }) =>
    ['0,1,2,3', '0,2,1,3'].includes(axes.join()),
  );
}

export function fuseDistributions(model: Model): Change[] {
  const changed = rewriteNodes(model, (node, scope) => {
    const [input = '', weights, bias] = node.inputs;
    if (!isStandard(node, 'Conv') || bias || !isHalfOrSingle(scope.type(input))) return false;
    const [outputs, bins = 0, ...kernel] = scope.constant(weights)?.dims ?? [];
    if (outputs !== 1 || bins < 1 || bins > MOST_BINS) return false;
    const window = readWindow(node, kernel);
    const isPointwise = window?.kernelSize === 1 && window.stride === 1 && window.padding === 0;
    const [logits, values] = [findLogits(scope, input), scope.numbers(weights)];
    if (!isPointwise || !logits || !values || (attribute(node, 'group', 'int') ?? 1) !== 1)
      return false;
    const attributes = { axis: int(logits.axes[1]!), values: floats(values) };
    Object.assign(node, { op: 'SoftmaxMean', domain: DOMAIN, inputs: [logits.name] });
    node.attributes = new Map(Object.entries(attributes));
    return true;
  });
  return report('FUSE_DISTRIBUTIONS', 'Fused Softmax with the Conv that takes its mean.', changed);
}
