// The NMS-free exports of YOLOv10 and YOLO26, which keep the best scores of any box and class.
import { type Evidence, type Family, ifTrusted, type Match, matchBy } from './family';
import { hasRotatedNms } from './rotated-nms';
import { hasOp, mayBeRows, soleOutput } from './structure';
import { findSelectedHead, ULTRALYTICS_INPUT } from './ultralytics';
import { YOLO_DEFAULTS } from './yolo';

function match(evidence: Evidence): Match | undefined {
  const { scope, namedClasses, extras } = evidence;
  if (scope.findNodes(({ op }) => op === 'NonMaxSuppression').length > 0) return undefined;
  const found = findSelectedHead(evidence);
  if (found) {
    if (hasRotatedNms(found.postprocessing)) return undefined;
    const defaults = { ...found.head.defaults, multiLabel: !hasOp(found.postprocessing, 'ArgMax') };
    if (!hasOp(found.postprocessing, 'TopK')) return undefined;
    return matchBy(
      'structure',
      { ...found.head, defaults },
      "It has Ultralytics' head, and selects by TopK with no NMS.",
    );
  }
  const output = soleOutput(scope);
  if (!mayBeRows(output, 6 + (extras?.count ?? 0)) || extras?.isGuess) return undefined;
  return ifTrusted(evidence, {
    kind: 'dense',
    build: () => output.name,
    layout: 'boxes',
    boxFormat: extras?.kind === 'angle' ? 'centres' : undefined,
    classes: namedClasses,
  });
}

export const yolov10: Family = {
  name: 'yolov10',
  input: ULTRALYTICS_INPUT,
  readsExtras: true,
  defaults: { ...YOLO_DEFAULTS, iouThreshold: 1, multiLabel: true },
  match,
};
