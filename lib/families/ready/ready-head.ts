// The head of a model with ready boxes. Where the graph only picks from what its NMS reads, Detect
// reads that instead, so that every option works.
import type { Size } from '../../base/types';
import { swapsAxes } from '../../graph/analysis/box-axes';
import { areNormalised, boxMagnitude } from '../../graph/analysis/box-magnitude';
import { unshiftedBoxes } from '../../graph/analysis/nms-operands';
import { int } from '../../onnx/build';
import { DataType } from '../../onnx/ir';
import type { Head } from '../../tasks/head';
import type { HeadNodes } from '../../tasks/head-nodes';
import { NO_LIMIT } from '../../tasks/selection';
import { detectionsHead, ownFit, ownThresholds } from './described';
import type { Evidence } from '../family';
import type { ReadyBoxes } from './ready-boxes';
import { countScoredClasses } from './scored-classes';
import { hasOp, postprocessingOf } from '../structure';
import { ULTRALYTICS_INPUT } from '../ultralytics';

const { float32, int64 } = DataType;

function joinCandidates(
  nodes: HeadNodes,
  { nms, candidates, bestClasses }: ReadyBoxes,
  isSwapped: boolean,
  extent: Size | undefined,
): string {
  const { builder } = nodes;
  const scores = nms.inputs[1]!;
  let boxes = builder.cast(candidates, float32);
  if (isSwapped) {
    const order = builder.constant(int64, [4], [1, 0, 3, 2]);
    boxes = builder.value('Gather', [boxes, order], { axis: int(2) });
  }
  if (extent) {
    const { width, height } = extent;
    const sides = builder.constant(float32, [4], [width, height, width, height]);
    boxes = builder.value('Div', [boxes, sides]);
  }
  if (!bestClasses) return nodes.concat([nodes.transpose(boxes), scores], 1);
  const best = nodes.transpose(scores);
  const ids = builder.value('Reshape', [bestClasses, builder.value('Shape', [best])]);
  return nodes.concat([boxes, best, ids], 2);
}

function denseHead(
  { scope }: Evidence,
  ready: ReadyBoxes,
  classes: number | undefined,
): Head | undefined {
  const { flow, nms, controls, candidates, bestClasses } = ready;
  const isSwapped = swapsAxes(scope, candidates);
  const normalised = areNormalised(boxMagnitude(scope, candidates));
  const filters =
    controls.scoreTests.length > 0 || hasOp(controls.afterwards, 'NonZero', 'Compress');
  const sharesClass = bestClasses && !hasOp(postprocessingOf(scope, nms.inputs[1]), 'ReduceMax');
  if (filters || sharesClass || isSwapped === undefined || normalised === undefined)
    return undefined;
  const { input, extent } = ownFit(flow, candidates, normalised);
  const groups = bestClasses ? 1 : (classes ?? Infinity);
  return {
    kind: 'dense',
    layout: bestClasses ? 'boxes' : 'columns',
    boxFormat: 'corners',
    normalised: normalised || !!extent,
    build: (nodes) => joinCandidates(nodes, ready, isSwapped, extent),
    classes,
    input,
    defaults: {
      ...ownThresholds(controls),
      maxDetections: Math.min(controls.limit, groups * controls.limitPerClass, NO_LIMIT),
      multiLabel: !bestClasses,
      classAgnostic: !!bestClasses && !unshiftedBoxes(scope, nms).areApart,
    },
  };
}

/** `recipe` is what the family knows about this model's input. A graph that resizes outranks it. */
export function readyHead(
  evidence: Evidence,
  ready: ReadyBoxes,
  recipe: Pick<Head, 'input'> = {},
): Head | undefined {
  const { scope, namedClasses } = evidence;
  const { flow, nms, format } = ready;
  if (!ownFit(flow, format.boxes.output!, !!format.normalised).isKnown) return undefined;
  const classes = countScoredClasses(scope, nms.inputs[1]!) ?? namedClasses;
  const head = denseHead(evidence, ready, classes) ?? detectionsHead(scope, format);
  const isUltralytics = scope.model.metadata.get('author') === 'Ultralytics';
  const authors = isUltralytics && { scaleBack: ULTRALYTICS_INPUT.scaleBack };
  return { ...head, ...recipe, classes, input: { ...authors, ...recipe.input, ...head.input } };
}
