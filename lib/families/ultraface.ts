// UltraFace, in its slim and RFB forms: softmax scores with the background first, and corners from
// 0 to 1.
import type { Size } from '../base/types';
import type { Value } from '../onnx/ir';
import type { Scope } from '../onnx/scope';
import type { Head } from '../tasks/head';
import { NO_LIMIT } from '../tasks/selection';
import { type Evidence, type Family, ifTrusted, type Match, matchBy } from './family';
import { countScoredClasses } from './ready/scored-classes';
import { cellCount, computedBy, hasOp, mayBeRows, postprocessingOf } from './structure';
import { YOLO_DEFAULTS, YOLO_INPUT } from './yolo';

const PRIORS_PER_CELL = [3, 2, 2, 3];

function priorCount(size: Size): number {
  return PRIORS_PER_CELL.reduce((sum, n, level) => sum + n * cellCount(size, 8 * 2 ** level), 0);
}

/** A softmax may be followed by a Reshape, which ONNX's version converter adds. */
const isSoftmax = (scope: Scope, name: string | undefined): boolean =>
  !!name && computedBy(scope, name).join() === 'Softmax';

/** Where the output does not declare its rows, the stored priors show how many there are. */
function hasRows(scope: Scope, boxes: Value, count: number): boolean {
  if (boxes.dims?.[1]) return boxes.dims[1] === count;
  return postprocessingOf(scope, boxes.name).some(({ inputs }) =>
    inputs.some((name) => scope.constant(name)?.dims.at(-2) === count),
  );
}

function match(evidence: Evidence): Match | undefined {
  const { scope, inputSize } = evidence;
  const { outputs } = scope.graph;
  const isReversed = isSoftmax(scope, outputs[1]?.name);
  const [scores, boxes, ...more] = isReversed ? outputs.toReversed() : outputs;
  if (!mayBeRows(scores) || !mayBeRows(boxes, 4) || more.length > 0) return undefined;
  // One export leaves the boxes as offsets from priors that the file does not hold.
  if (!hasOp(postprocessingOf(scope, boxes.name), 'Exp')) return undefined;
  const fits =
    isSoftmax(scope, scores.name) && inputSize && hasRows(scope, boxes, priorCount(inputSize));
  const head: Head = {
    kind: 'dense',
    build: (nodes) => nodes.concat([boxes.name, nodes.withoutBackground(scores.name, 'first')], 2),
    layout: 'rows',
    boxFormat: 'corners',
    normalised: true,
    maxCandidates: 200,
    classes: scores.dims?.[2] ?? countScoredClasses(scope, scores.name, true),
    labels: ['background', 'face'],
  };
  if (!fits) return ifTrusted(evidence, head);
  return matchBy(
    'structure',
    head,
    "It gives softmax scores and decoded boxes, one for each of UltraFace's priors.",
  );
}

export const ultraface: Family = {
  name: 'ultraface',
  input: {
    ...YOLO_INPUT,
    fit: 'stretch',
    mean: [127, 127, 127],
    std: [128, 128, 128],
    size: { width: 320, height: 240 },
  },
  defaults: { ...YOLO_DEFAULTS, scoreThreshold: 0.7, iouThreshold: 0.3, maxDetections: NO_LIMIT },
  match,
};
