// Ultralytics' export with nms=True. Detect replaces its postprocessing, and keeps its thresholds.
import { isNms } from '../graph/analysis/regions';
import { findThreshold } from '../graph/analysis/selection-nodes';
import type { Node } from '../onnx/ir';
import type { Scope } from '../onnx/scope';
import type { Selection } from '../tasks/selection';
import { type Evidence, type Family, type Match, matchBy } from './family';
import { readRotatedNms } from './rotated-nms';
import { hasOp, postprocessingOf } from './structure';
import { findSelectedHead } from './ultralytics';
import { yolov8 } from './yolov8';

function readNms(scope: Scope, postprocessing: readonly Node[]): Partial<Selection> | undefined {
  const nms = postprocessing.find(isNms);
  return (
    nms && {
      scoreThreshold: findThreshold(scope, nms)?.value,
      iouThreshold: scope.scalar(nms.inputs[3]),
      // Class ids come from an ArgMax, and reach NMS only to keep classes apart.
      classAgnostic: !hasOp(postprocessingOf(scope, ...nms.inputs), 'ArgMax'),
    }
  );
}

function match(evidence: Evidence): Match | undefined {
  const found = findSelectedHead(evidence);
  const read = evidence.extras?.kind === 'angle' ? readRotatedNms : readNms;
  const own = found && read(evidence.scope, found.postprocessing);
  if (!found || !own) return undefined;
  const defaults = { ...found.head.defaults, ...own };
  return matchBy(
    'structure',
    { ...found.head, defaults },
    "It has Ultralytics' head, followed by NMS.",
  );
}

export const yolov8Nms: Family = { ...yolov8, name: 'yolov8-nms', hasOneRecipe: true, match };
