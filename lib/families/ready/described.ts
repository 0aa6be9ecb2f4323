// From a description of ready detections to a head that keeps the graph's own selection.
import type { DetectionsFormat } from '../../base/detections-head';
import { HalfboxError } from '../../base/errors';
import { describe } from '../../base/invalid';
import type { Size } from '../../base/types';
import { Flow } from '../../graph/analysis/flow';
import { findInnerResize } from '../../graph/analysis/inner-resize';
import {
  findSelectionControls,
  nodesBehind,
  type SelectionControls,
} from '../../graph/analysis/selection-controls';
import type { Scope } from '../../onnx/scope';
import type { Head } from '../../tasks/head';
import { NO_LIMIT, type Selection } from '../../tasks/selection';
import { findParts } from './parts';
import { findReadyBoxes } from './ready-boxes';
import { countScoredClasses } from './scored-classes';
import { hasOp } from '../structure';

/** A threshold below this is one for measuring mAP, and lets through a flood of false boxes. */
const LEAST_USEFUL_THRESHOLD = 0.1;

export const ownThresholds = ({
  scoreThreshold = 0,
  iouThreshold,
}: SelectionControls): Partial<Selection> => ({
  scoreThreshold: scoreThreshold < LEAST_USEFUL_THRESHOLD ? undefined : scoreThreshold,
  iouThreshold,
});

/** For a graph that resizes the image itself: how to feed it, and the size that its pixels refer to. */
export function ownFit(
  flow: Flow,
  boxes: string,
  normalised: boolean,
): { input?: Head['input']; extent?: Size; isKnown: boolean } {
  const resize = findInnerResize(flow, boxes);
  if (!resize) return { isKnown: true };
  const { size, isUndone } = resize;
  return {
    input: { fit: 'own', ...(size && { size }) },
    extent: normalised || isUndone ? undefined : size,
    isKnown: !!size && !isUndone,
  };
}

/** With an ArgMax each box has one class, which keeps it apart only if it reaches NMS's boxes. */
function ownModes(flow: Flow, classIds: string, nms: SelectionControls): Partial<Selection> {
  const takesBest = (names: string[]): boolean => hasOp(nodesBehind(flow, names), 'ArgMax');
  const multiLabel = !takesBest([classIds]);
  if (nms.suppressions.length === 0) return { multiLabel, iouThreshold: 1 };
  const apart = nms.suppressions.flatMap(({ inputs }) => [inputs[0]!, inputs[5] ?? '']);
  return { multiLabel, classAgnostic: !multiLabel && !takesBest(apart) };
}

/** Known only where the reported ids are sure to number the network's own classes. */
function countClasses(scope: Scope, { firstClassId = 0 }: DetectionsFormat): number | undefined {
  const ready = findReadyBoxes(scope);
  if (ready?.format.firstClassId !== firstClassId) return undefined;
  return countScoredClasses(scope, ready.nms.inputs[1]!);
}

/** `wanted` holds the defaults of a user's description, which outrank the graph's. */
export function detectionsHead(
  scope: Scope,
  format: DetectionsFormat,
  wanted: Partial<Selection> = {},
): Head {
  if ((scope.model.opsets.get('') ?? 0) < 10) {
    const message = "The layout 'detections' needs opset 10 or later. Export the model with one.";
    throw new HalfboxError('UNSUPPORTED_MODEL', message);
  }
  const parts = findParts(scope.graph, format);
  const { boxes, scores, classIds } = parts;
  const flow = new Flow(scope);
  const controls = findSelectionControls(flow, [boxes.output, scores.output, classIds.output]);
  const rows = scope.graph.outputs.find(({ name }) => name === boxes.output)!.dims?.at(-2);
  const limit = Math.min(controls.limit, rows ?? NO_LIMIT, NO_LIMIT);
  const mostDetections = Math.min(limit, controls.limitPerClass);
  const own = {
    ...ownThresholds(controls),
    ...ownModes(flow, classIds.output, controls),
    maxDetections: limit,
  };

  const unchangeable = (['multiLabel', 'classAgnostic'] as const).filter((name) => name in own);
  const refused = [
    ...unchangeable.filter((name) => (wanted[name] ?? own[name]) !== own[name]),
    ...((wanted.maxDetections ?? 0) > mostDetections ? (['maxDetections'] as const) : []),
  ][0];
  if (refused) {
    const message = `family.defaults.${refused} cannot be ${describe(wanted[refused])}: this model's own nodes decide it.`;
    throw new HalfboxError('UNSUPPORTED_OPTION', `${message} Leave it out.`);
  }
  const { input, extent } = ownFit(flow, boxes.output, !!format.normalised);
  return {
    kind: 'detections',
    ...parts,
    corners: format.corners,
    firstClassId: format.firstClassId,
    normalised: !!format.normalised || !!extent,
    extent,
    input,
    controls,
    unchangeable,
    mostDetections,
    classes: countClasses(scope, format),
    defaults: { ...own, ...wanted },
  };
}
