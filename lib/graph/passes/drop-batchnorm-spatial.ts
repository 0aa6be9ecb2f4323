// Before: BatchNormalization(x, scale[C], ...) with spatial=0, or with spatial at opset 9 or later
// After:  the same without the attribute
//
// MXNet wrote spatial=0 for ordinary per-channel parameters. To ONNX that means one parameter per
// element, and opset 9 removed the attribute.
import type { Change } from '../../base/types';
import { attribute, isStandard, type Model } from '../../onnx/ir';
import { rewriteNodes } from '../../onnx/rewrite';
import { report } from '../edit/change';

export function dropBatchNormSpatial(model: Model): Change[] {
  const isAllowed = (model.opsets.get('') ?? 0) < 9;
  const repaired = rewriteNodes(model, (node, scope) => {
    const spatial = attribute(node, 'spatial', 'int');
    if (!isStandard(node, 'BatchNormalization') || spatial === undefined) return false;
    if (spatial !== 0) return !isAllowed && node.attributes.delete('spatial');
    const name = scope.beforeCasts(node.inputs[1]) ?? '';
    const scale = scope.constant(name) ?? scope.owner(name)?.graph.initializers.get(name);
    return scale?.dims.length === 1 && node.attributes.delete('spatial');
  });
  const message =
    "Removed BatchNormalization's spatial attribute, as its parameters are per channel.";
  return report('DROP_SPATIAL', message, repaired);
}
