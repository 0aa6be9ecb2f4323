// Ultralytics' export with nms=True. Detect replaces its postprocessing, and keeps its thresholds.
import { isNms } from '../graph/analysis/regions';
import { findThreshold } from '../graph/analysis/selection-nodes';
import { type Evidence, type Family, type Match, matchBy } from './family';
import { hasOp, postprocessingOf } from './structure';
import { findSelectedHead } from './ultralytics';
import { yolov8 } from './yolov8';

function match(evidence: Evidence): Match | undefined {
  const { scope } = evidence;
  const found = findSelectedHead(evidence);
  const nms = found?.postprocessing.find(isNms);
  if (!found || !nms) return undefined;
  const defaults = {
    ...found.head.defaults,
    scoreThreshold: findThreshold(scope, nms)?.value,
    iouThreshold: scope.scalar(nms.inputs[3]),
    // Class ids come from an ArgMax, and reach NMS only to keep classes apart.
    classAgnostic: !hasOp(postprocessingOf(scope, ...nms.inputs), 'ArgMax'),
  };
  return matchBy(
    'structure',
    { ...found.head, defaults },
    "It has Ultralytics' head, followed by NMS.",
  );
}

export const yolov8Nms: Family = { ...yolov8, name: 'yolov8-nms', hasOneRecipe: true, match };
