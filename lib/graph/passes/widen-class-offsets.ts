// For graphs that must stay standard ONNX, where NMS cannot take class ids.
//
// Before: NonMaxSuppression(boxes + ids * (max(boxes) + 1), ...), with the shift in fp16
// After:  the same on Cast(boxes), with the shift in fp32
import type { Change } from '../../types';
import { Builder } from '../build';
import { report } from '../change';
import { addBatchAxis, matchClassOffset } from '../class-offset';
import { DataType, type Model, type Node } from '../ir';
import { Scope } from '../scope';

const { float32, float16, int64 } = DataType;

export function widenClassOffsets(model: Model): Change[] {
  const builder = new Builder(model);
  const rewritten: Node[] = [];
  for (const scope of new Scope(model).all()) {
    builder.edit(scope.graph, (node) => {
      const match = matchClassOffset(scope, node);
      if (match?.type !== float16) return;
      const boxes = builder.cast(match.boxes, float32);
      const largest = builder.value('ReduceMax', [boxes]);
      const step = builder.value('Add', [largest, builder.constant(float32, [], [1])]);
      const column = builder.constant(int64, [2], [-1, 1]);
      const ids = builder.value('Reshape', [builder.cast(match.classIds, float32), column]);
      const shifted = builder.value('Add', [boxes, builder.value('Mul', [ids, step])]);
      node.inputs[0] = addBatchAxis(builder, match, shifted);
      rewritten.push(node);
    });
  }
  const message = 'Classes are shifted apart in fp32 before NMS. In fp16 the wrong boxes survive.';
  return report('WIDEN_CLASS_OFFSETS', message, rewritten);
}
