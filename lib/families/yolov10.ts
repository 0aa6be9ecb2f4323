// The NMS-free exports of YOLOv10 and YOLO26, which keep the best scores of any box and class.
import type { Head } from '../tasks/head';
import type { Evidence, Family } from './family';
import { hasOp, mayBeRows, soleOutput } from './structure';
import { findSelectedHead, ULTRALYTICS_INPUT } from './ultralytics';
import { YOLO_DEFAULTS } from './yolo';

function findHead(evidence: Evidence): Head | undefined {
  const { scope, namedClasses, trusted } = evidence;
  if (scope.findNodes(({ op }) => op === 'NonMaxSuppression').length > 0) return undefined;
  const found = findSelectedHead(evidence);
  if (found) {
    const defaults = { ...found.head.defaults, multiLabel: !hasOp(found.postprocessing, 'ArgMax') };
    return hasOp(found.postprocessing, 'TopK') ? { ...found.head, defaults } : undefined;
  }
  const output = soleOutput(scope);
  if (!trusted || !mayBeRows(output, 6)) return undefined;
  return { kind: 'dense', build: () => output.name, layout: 'boxes', classes: namedClasses };
}

export const yolov10: Family = {
  name: 'yolov10',
  input: ULTRALYTICS_INPUT,
  defaults: { ...YOLO_DEFAULTS, iouThreshold: 1, multiLabel: true },
  findHead,
};
