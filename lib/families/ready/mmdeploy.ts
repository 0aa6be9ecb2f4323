// MMDeploy's exports of MMDetection and MMYOLO: dets of corners and a score, and labels.
import type { Size } from '../../base/types';
import type { Preprocessing } from '../../geometry/preprocessing';
import type { Scope } from '../../onnx/scope';
import { numbersOf } from '../../onnx/stored-tensor';
import type { Head } from '../../tasks/head';
import { assumedSize } from './assumptions';
import { type Evidence, type Family, type Match, matchBy } from '../family';
import { IMAGENET } from '../imagenet';
import { type NetworkKind, networkKind } from './network-kind';
import { findReadyBoxes, type ReadyBoxes } from './ready-boxes';
import { readyHead } from './ready-head';
import { postprocessingOf } from '../structure';
import { YOLO_DEFAULTS, YOLO_INPUT } from '../yolo';

const STRIDE = 32;

/** The threshold is that of MMDetection's demos. */
export const MMDEPLOY_DEFAULTS = { ...YOLO_DEFAULTS, scoreThreshold: 0.3, multiLabel: true };
const MMDETECTION_INPUT: Preprocessing = {
  ...YOLO_INPUT,
  fit: 'top-left',
  rounding: 'half-up',
  scaleBack: 'each-axis',
};

export function hasDetsAndLabels(scope: Scope, { format }: ReadyBoxes): boolean {
  const { boxes, scores, classIds } = format;
  const areDets = boxes.start === 0 && scores.output === boxes.output && scores.start === 4;
  return areDets && classIds.output !== boxes.output && scope.graph.outputs.length === 2;
}

/** An export may declare a dynamic size, and yet store the points of one. */
function sizeOfStoredPoints(scope: Scope, { candidates }: ReadyBoxes): Size | undefined {
  const constants = postprocessingOf(scope, candidates).flatMap(({ inputs }) =>
    inputs.flatMap((name) => scope.constant(name) ?? []),
  );
  const points = constants.find(({ dims }) => dims.at(-1) === 2 && (dims.at(-2) ?? 0) > 20);
  const values = Array.from((points && numbersOf(points)) ?? []);
  const [width = 0, height = 0] = [0, 1].map((axis) => {
    const last = values.reduce(
      (most, value, i) => (i % 2 === axis ? Math.max(most, value) : most),
      0,
    );
    return Math.ceil((last + 1) / STRIDE) * STRIDE;
  });
  const cells = [8, 16, 32].reduce((sum, stride) => sum + (width * height) / stride ** 2, 0);
  return values.length === 2 * cells ? { width, height } : undefined;
}

/** Adds the input size, which is the authors' usual one unless the model or the user says. */
export function mmdeployHead(
  evidence: Evidence,
  ready: ReadyBoxes,
  input: Partial<Preprocessing> & { size: Size },
): Head | undefined {
  const stored = sizeOfStoredPoints(evidence.scope, ready);
  const head = readyHead(evidence, ready, { input: { ...input, size: stored ?? input.size } });
  const isKnown =
    stored || evidence.inputSize || evidence.sizeIsGiven || head?.input?.fit === 'own';
  return head && { ...head, warnings: isKnown ? [] : [assumedSize(input.size)] };
}

const USUAL_INPUT = {
  ...MMDETECTION_INPUT,
  ...IMAGENET,
  padding: 'mean' as const,
  size: { width: 1344, height: 800 },
};

export const RTMDET_INPUT: Preprocessing = {
  ...MMDETECTION_INPUT,
  order: 'bgr',
  mean: IMAGENET.mean.toReversed(),
  std: IMAGENET.std.toReversed(),
};

export function mmdeployRecipe(
  kind: NetworkKind | undefined,
): Partial<Preprocessing> & { size: Size } {
  if (!kind) return USUAL_INPUT;
  if (kind === 'rtmdet') return RTMDET_INPUT;
  if (kind === 'yolox') return { ...MMDETECTION_INPUT, order: 'bgr', std: [1, 1, 1] };
  return { size: YOLO_INPUT.size };
}

function match(evidence: Evidence): Match | undefined {
  const { scope } = evidence;
  const ready = findReadyBoxes(scope);
  if (!ready || !hasDetsAndLabels(scope, ready)) return undefined;
  const kind = networkKind(scope, ready);
  if (kind === 'rtmdet') return undefined;
  const head = mmdeployHead(evidence, ready, mmdeployRecipe(kind));
  const reason =
    "Its NMS selects rows of corners and a score, and their labels, as MMDeploy's does.";
  return head && matchBy('structure', head, reason);
}

export const mmdeploy: Family = {
  name: 'mmdeploy',
  input: YOLO_INPUT,
  defaults: MMDEPLOY_DEFAULTS,
  match,
};
