// YOLOv5 and YOLOv7 without their decoding: one convolution for each level, with three anchors.
import type { LevelsHead } from '../../base/types';
import { isConv } from '../../graph/analysis/convs';
import type { Level } from '../../graph/analysis/raw-outputs';
import { strideFinder } from '../../graph/analysis/feature-sizes';
import { readBiases } from '../../graph/match/first-layer';
import { attribute, isStandard } from '../../onnx/ir';
import type { Scope } from '../../onnx/scope';
import { hasSilu } from '../structure';
import { YOLO_DEFAULTS, YOLO_INPUT } from '../yolo';
import { anyPiece, assumed, type Branch, branchesOf, levelsFamily, scoresOf } from './family';

export type Anchors = NonNullable<LevelsHead['anchors']>;

export const ANCHORS_PER_CELL = 3;

// prettier-ignore
const ANCHORS: Record<string, Anchors> = {
  '8,16,32': [[[10, 13], [16, 30], [33, 23]], [[30, 61], [62, 45], [59, 119]], [[116, 90], [156, 198], [373, 326]]],
  '8,16,32,64': [
    [[19, 27], [44, 40], [38, 94]], [[96, 68], [86, 152], [180, 137]],
    [[140, 301], [303, 264], [238, 542]], [[436, 615], [739, 380], [925, 792]],
  ],
  '16,32': [[[10, 14], [23, 27], [37, 58]], [[81, 82], [135, 169], [344, 319]]],
};

// prettier-ignore
export const YOLOV7_ANCHORS: Anchors = [
  [[12, 16], [19, 36], [40, 28]], [[36, 75], [76, 55], [72, 146]], [[142, 110], [192, 243], [459, 401]],
];

export const usualAnchors = (levels: readonly Level[]): Anchors | undefined =>
  ANCHORS[levels.map(({ stride }) => stride).join()];

/** The one branch, and how many values each anchor has in it. */
export function findAnchorBranch(
  levels: readonly Level[],
): { branch: Branch; values: number } | undefined {
  const [branch] = branchesOf(levels, anyPiece) ?? [];
  if (!branch || branch.some(({ channels }) => channels !== branch[0].channels)) return undefined;
  const values = branch[0].channels / ANCHORS_PER_CELL;
  const isKnown = ['none', 'sigmoid'].includes(branch[0].activation);
  return isKnown && Number.isInteger(values) && values > 5 ? { branch, values } : undefined;
}

/**
 * A lone class has nothing to learn, so it keeps the bias of about 4 that training starts it with.
 * Where that shows, the other values are keypoints, and not more classes.
 */
export function hasLoneClassAt(scope: Scope, branch: Branch, value: number): boolean {
  return branch.every(({ conv, channels }) => {
    const biases = readBiases(scope, conv);
    const step = channels / ANCHORS_PER_CELL;
    return [0, 1, 2].every((anchor) => Math.abs((biases?.[anchor * step + value] ?? 0) - 5) < 3);
  });
}

/** YOLOv3, v4 and v7 begin with a convolution at the full size, where YOLOv5 halves it at once. */
function startsAtFullSize(scope: Scope): boolean {
  const first = scope.graph.nodes.find(isConv);
  return strideFinder(scope)(first?.outputs[0]) === 1;
}

/** Of the networks that start at the full size, only YOLOv7 has SiLU and pools that halve. */
function isYolov7(scope: Scope): boolean {
  const halves = scope.graph.nodes.filter(
    (node) => isStandard(node, 'MaxPool') && attribute(node, 'strides', 'ints')?.[0] === 2,
  );
  return halves.length > 0 && hasSilu(scope) && startsAtFullSize(scope);
}

export const yolov5Levels = levelsFamily({
  name: 'yolov5-levels',
  input: YOLO_INPUT,
  defaults: YOLO_DEFAULTS,
  read(levels, { scope, namedClasses }) {
    const { branch, values } = findAnchorBranch(levels) ?? {};
    const usual = usualAnchors(levels);
    if (!branch || !values || !usual) return undefined;
    const classes = values - 5;
    const hasKeypoints =
      classes > 1 && [5, values - 1].some((at) => hasLoneClassAt(scope, branch, at));
    // Darknet's heads have the same channels, and other formulas.
    const mayBeDarknet =
      branch[0].order !== 'nahwc' &&
      !hasSilu(scope) &&
      (levels.length < 3 || startsAtFullSize(scope));
    const isVouchedFor = namedClasses ? namedClasses === classes : !hasKeypoints && !mayBeDarknet;
    return {
      head: {
        boxFormat: 'anchors',
        anchors: levels.length === 3 && isYolov7(scope) ? YOLOV7_ANCHORS : usual,
        boxes: scoresOf(branch),
        objectness: scoresOf(branch, 4),
        scores: scoresOf(branch, 5),
        classes,
      },
      warnings: [assumed('anchors', 'yolov5-levels', 'anchors')],
      reason: isVouchedFor
        ? `Each level is one convolution with a box, an objectness and ${classes} class scores for each of three anchors.`
        : undefined,
    };
  },
});
