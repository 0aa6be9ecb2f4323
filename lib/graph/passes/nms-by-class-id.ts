// Before: NonMaxSuppression(boxes + ids * (max(boxes) + 1), scores, ...)
// After:  halfbox.NonMaxSuppression(boxes, scores, ..., ids)
import type { Change } from '../../base/types';
import { DataType, DOMAIN, isHalfOrSingle, type Model } from '../../onnx/ir';
import { rewriteNodes } from '../../onnx/rewrite';
import { addBatchAxis, matchClassOffset } from '../analysis/class-offset';
import { report } from '../edit/change';

export function nmsByClassId(model: Model): Change[] {
  const rewritten = rewriteNodes(model, (node, scope, builder) => {
    const match = matchClassOffset(scope, node);
    if (!match || !isHalfOrSingle(scope.type(match.boxes))) return false;
    const [, scores = '', max = '', iouThreshold = '', scoreThreshold = ''] = node.inputs;
    const isWide = scope.type(match.classIds) === DataType.int64;
    const ids = isWide ? match.classIds : builder.cast(match.classIds, DataType.int64);
    const boxes = addBatchAxis(builder, match, match.boxes);
    node.domain = DOMAIN;
    node.inputs = [boxes, scores, max, iouThreshold, scoreThreshold, ids];
    return true;
  });
  const message =
    'NMS tells classes apart by id. The graph shifted each class instead, which breaks in fp16.';
  return report('NMS_BY_CLASS_ID', message, rewritten);
}
