// Before: NonMaxSuppression(boxes + ids * (max(boxes) + 1), scores, ...)
// After:  halfbox.NonMaxSuppression(boxes, scores, ..., ids)
import type { Change } from '../../types';
import { Builder } from '../build';
import { report } from '../change';
import { addBatchAxis, matchClassOffset } from '../class-offset';
import { DataType, DOMAIN, isHalfOrSingle, type Model, type Node } from '../ir';
import { Scope } from '../scope';

export function nmsByClassId(model: Model): Change[] {
  const builder = new Builder(model);
  const rewritten: Node[] = [];
  for (const scope of new Scope(model).all()) {
    builder.edit(scope.graph, (node) => {
      const match = matchClassOffset(scope, node);
      if (!match || !isHalfOrSingle(scope.type(match.boxes))) return;
      const [, scores = '', max = '', iouThreshold = '', scoreThreshold = ''] = node.inputs;
      const isWide = scope.type(match.classIds) === DataType.int64;
      const ids = isWide ? match.classIds : builder.cast(match.classIds, DataType.int64);
      const boxes = addBatchAxis(builder, match, match.boxes);
      node.domain = DOMAIN;
      node.inputs = [boxes, scores, max, iouThreshold, scoreThreshold, ids];
      rewritten.push(node);
    });
  }
  const message =
    'NMS tells classes apart by id. The graph shifted each class instead, which breaks in fp16.';
  return report('NMS_BY_CLASS_ID', message, rewritten);
}
