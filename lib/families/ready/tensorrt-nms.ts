// Exports for TensorRT, which end in one of its NMS plugins. Detect reads what the plugin read.
import { isConv } from '../../graph/analysis/convs';
import { isFloat } from '../../onnx/ir';
import type { Scope } from '../../onnx/scope';
import { findReplacedPlugin, type ReplacedPlugin } from '../../onnx/tensorrt-record';
import type { Head } from '../../tasks/head';
import { type Evidence, type Family, type Match, matchBy } from '../family';
import { findInnerHead } from './inner-head';
import { mmdeployRecipe } from './mmdeploy';
import { kindBehind } from './network-kind';
import { countScoredClasses } from './scored-classes';
import { hasOp, postprocessingOf } from '../structure';
import { pluginHead, readAnchors } from './tensorrt-head';
import { yolox } from '../yolox';
import { YOLO_DEFAULTS, YOLO_INPUT } from '../yolo';

const LEAST_SIDE = 32;

/** Masks, a second stage, or class ids that go around the plugin would all be lost. */
function decidesAlone(scope: Scope, { boxes, scores }: ReplacedPlugin): boolean {
  const read = new Set(postprocessingOf(scope, boxes, scores));
  const all = postprocessingOf(scope, ...scope.graph.outputs.map(({ name }) => name));
  return !hasOp(all, 'ArgMax') && all.every((node) => !isConv(node) || read.has(node));
}

/** Whether the boxes are scaled down by something as large as an input's side. */
function dividesBoxes(scope: Scope, { boxes, plugin }: ReplacedPlugin): boolean {
  const saysSo = !!(plugin.clips || plugin.normalised);
  return postprocessingOf(scope, boxes).some(({ op, inputs }) => {
    if (!isFloat(scope.type(inputs[0]))) return false;
    if (op === 'Mul')
      return inputs.some((name) => scope.numbers(name)?.every((n) => n > 0 && n <= 1 / LEAST_SIDE));
    return op === 'Div' && (scope.numbers(inputs[1])?.every((n) => n >= LEAST_SIDE) ?? saysSo);
  });
}

function recipeByNetwork(scope: Scope, { op, boxes, scores }: ReplacedPlugin): Head['input'] {
  const kind = kindBehind(scope, boxes, scores);
  return kind === 'rtmdet' || op === 'TRTBatchedNMS' ? mmdeployRecipe(kind) : undefined;
}

function match(evidence: Evidence): Match | undefined {
  const { scope, namedClasses } = evidence;
  const found = findReplacedPlugin(scope.graph.nodes);
  if (!found || !decidesAlone(scope, found)) return undefined;
  const { plugin, scores } = found;
  const anchors = readAnchors(scope, found);
  const inner = findInnerHead(evidence, scores);
  const hasObjectness = inner?.head.kind === 'dense' && !!inner.head.objectness;
  // The known heads give pixels. isNormalized also serves to leave out the extra pixel of each side.
  const isNormalised = inner ? dividesBoxes(scope, found) : plugin.clips || plugin.normalised;
  const head: Head = {
    ...pluginHead(scope, found, { hasObjectness, putsYFirst: !!anchors?.putsYFirst }),
    normalised: anchors?.normalised ?? isNormalised,
    inclusiveEdges: plugin.inclusiveEdges === 'all',
    classes:
      plugin.classes ??
      inner?.head.classes ??
      namedClasses ??
      countScoredClasses(scope, scores, true),
    input: inner ? { ...inner.family.input, ...inner.head.input } : recipeByNetwork(scope, found),
    defaults: {
      scoreThreshold: plugin.scoreThreshold,
      iouThreshold: Math.min(plugin.iouThreshold, 1),
      maxDetections: plugin.limit,
      classAgnostic: !!plugin.classAgnostic,
    },
    warnings: inner?.head.warnings,
  };
  return matchBy(
    'metadata',
    head,
    `It ends in TensorRT's ${found.op}, which states its thresholds.`,
    ...(inner ? [`The head ahead of that is ${inner.family.name}'s.`] : []),
  );
}

export const tensorRtNms: Family = {
  name: 'tensorrt-nms',
  input: YOLO_INPUT,
  otherInputs: yolox.otherInputs,
  defaults: { ...YOLO_DEFAULTS, multiLabel: true },
  match,
};
