// NanoDet: for each level, sigmoid scores and a distribution over each distance, from one convolution.
import type { Level } from '../../graph/analysis/raw-outputs';
import type { Preprocessing } from '../../geometry/preprocessing';
import type { Scope } from '../../onnx/scope';
import type { Selection } from '../../tasks/selection';
import { YOLO_INPUT } from '../yolo';
import { type Branch, branchesOf, levelsFamily, partOf, type Reading } from './family';

export const NANODET_INPUT: Preprocessing = {
  ...YOLO_INPUT,
  order: 'bgr',
  mean: [103.53, 116.28, 123.675],
  std: [57.375, 57.12, 58.395],
  padding: 0,
  size: { width: 320, height: 320 },
};

export const NANODET_DEFAULTS: Selection = {
  scoreThreshold: 0.35,
  iouThreshold: 0.6,
  maxDetections: 100,
  classAgnostic: false,
  multiLabel: true,
};

/** The head of Generalized Focal Loss, which NanoDet and PicoDet share. */
export function findDistributions(
  levels: readonly Level[],
): { head: Reading['head']; scores: Branch; isOneConv: boolean } | undefined {
  const [scores, boxes] =
    branchesOf(
      levels,
      ({ activation }) => activation === 'sigmoid' || activation === 'gated',
      ({ activation, channels }) => activation === 'none' && channels % 4 === 0 && channels > 4,
    ) ?? [];
  if (!scores || !boxes || levels.length < 3) return undefined;
  const head = {
    boxFormat: 'distances',
    bins: boxes[0].channels / 4,
    boxes: partOf(boxes),
    scores: partOf(scores),
    classes: scores[0].channels,
  } as const;
  return {
    head,
    scores,
    isOneConv: scores.every(({ conv }, level) => conv === boxes[level]!.conv),
  };
}

/** PicoDet's backbones have these, and NanoDet's do not. */
export const hasHardActivations = ({ graph }: Scope): boolean =>
  graph.nodes.some(({ op }) => op === 'HardSigmoid' || op === 'HardSwish');

/** NanoDet-Plus adds a level at stride 64, and its export always joins the levels. */
export const isPlus = (levels: readonly Level[], { graph }: Scope): boolean =>
  levels.length === 4 && graph.outputs.length === 1;

export const nanodet = levelsFamily({
  name: 'nanodet',
  input: NANODET_INPUT,
  defaults: NANODET_DEFAULTS,
  read(levels, { scope }) {
    const found = findDistributions(levels);
    const isVouchedFor = found?.isOneConv && !isPlus(levels, scope) && !hasHardActivations(scope);
    const reason =
      'Each level is one convolution, split into sigmoid scores and distributions over distances.';
    return found && { head: found.head, reason: isVouchedFor ? reason : undefined };
  },
});
