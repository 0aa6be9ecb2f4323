// Before: fp16 at an input for which the operator allows only fp32, so the model cannot load
// After:  a Cast to fp32 at that input
import type { Change, GraphOptions } from '../../types';
import { report } from '../change';
import { DataType, isOurs, isStandard, type Model, type Node } from '../ir';
import { rewriteNodes } from '../rewrite';

function fp32Operands(node: Node, opset: number, kernels: GraphOptions['kernels']): number[] {
  if (isStandard(node, 'NonMaxSuppression') || isOurs(node, 'NonMaxSuppression')) {
    // Our kernel takes the boxes and the scores as they are.
    return kernels === 'none' && node.domain === '' ? [0, 1, 3, 4] : [3, 4];
  }
  return isStandard(node, 'Resize', 'Upsample') ? [opset < 11 ? 1 : 2] : [];
}

export function widenFp32Operands(model: Model, kernels: GraphOptions['kernels']): Change[] {
  const repaired = rewriteNodes(model, (node, scope, builder) => {
    const narrow = fp32Operands(node, model.opsets.get('') ?? 0, kernels).filter(
      (i) => scope.type(node.inputs[i]) === DataType.float16,
    );
    for (const i of narrow) node.inputs[i] = builder.cast(node.inputs[i]!, DataType.float32);
    return narrow.length > 0;
  });
  return report('WIDEN_OPERANDS', 'Cast inputs to fp32 where the operator forbids fp16.', repaired);
}
