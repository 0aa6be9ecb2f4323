// For graphs that must stay standard ONNX, where NMS cannot take class ids.
//
// Before: NonMaxSuppression(boxes + ids * (max(boxes) + 1), ...), with the shift in fp16
// After:  the same on Cast(boxes), with the shift in fp32
import type { Change } from '../../types';
import { report } from '../change';
import { addBatchAxis, matchClassOffset } from '../class-offset';
import { DataType, type Model } from '../ir';
import { rewriteNodes } from '../rewrite';

const { float32, float16, int64 } = DataType;

export function widenClassOffsets(model: Model): Change[] {
  const rewritten = rewriteNodes(model, (node, scope, builder) => {
    const match = matchClassOffset(scope, node);
    if (match?.type !== float16) return false;
    const boxes = builder.cast(match.boxes, float32);
    const largest = builder.value('ReduceMax', [boxes]);
    const step = builder.value('Add', [largest, builder.constant(float32, [], [1])]);
    const column = builder.constant(int64, [2], [-1, 1]);
    const ids = builder.value('Reshape', [builder.cast(match.classIds, float32), column]);
    const shifted = builder.value('Add', [boxes, builder.value('Mul', [ids, step])]);
    node.inputs[0] = addBatchAxis(builder, match, shifted);
    return true;
  });
  const message = 'Classes are shifted apart in fp32 before NMS. In fp16 the wrong boxes survive.';
  return report('WIDEN_CLASS_OFFSETS', message, rewritten);
}
