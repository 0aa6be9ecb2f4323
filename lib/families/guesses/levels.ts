// The ways in which raw levels that no family knows could be decoded.
import type { LevelsHead } from '../../base/types';
import { findRawLevels, type Level } from '../../graph/analysis/raw-outputs';
import type { Scope } from '../../onnx/scope';
import type { Evidence } from '../family';
import {
  anyPiece,
  type Branch,
  branchesOf,
  partOf,
  type Reading,
  scoresOf,
} from '../levels/family';
import { looksLikeScores } from '../levels/scored-branch';
import { ANCHORS_PER_CELL, usualAnchors, YOLOV7_ANCHORS } from '../levels/yolov5-levels';

type Fields = Reading['head'];

/** Keypoints and masks are left unread. */
const MOST_BRANCHES = 4;

/** Sizes that grow with the stride, for the user to replace. */
const placeholderAnchors = (levels: readonly Level[], counts: number[]): LevelsHead['anchors'] =>
  levels.map(({ stride }, level) =>
    Array.from({ length: counts[level]! }, (_, i) => {
      const side = Math.round(2 * stride * 2 ** (i / counts[level]!));
      return [side, side] as const;
    }),
  );

function inOneBranch(levels: readonly Level[], all: Branch): Fields[] {
  const { channels } = all[0];
  const gated = { objectness: scoresOf(all, 4), scores: scoresOf(all, 5) };
  const usual =
    usualAnchors(levels) ??
    placeholderAnchors(
      levels,
      levels.map(() => ANCHORS_PER_CELL),
    );
  const anchored = (['log-anchors', 'anchors'] as const).flatMap((boxFormat) =>
    [usual, YOLOV7_ANCHORS].map((anchors) => ({
      boxFormat,
      anchors,
      boxes: scoresOf(all),
      ...gated,
    })),
  );
  return [
    ...anchored,
    { boxFormat: 'cells', boxes: partOf(all), ...gated },
    { boxFormat: 'distances', bins: 16, boxes: partOf(all), scores: scoresOf(all, 64) },
    { boxFormat: 'distances', bins: 8, boxes: partOf(all, channels - 32), scores: scoresOf(all) },
  ];
}

function inSeveralBranches(
  levels: readonly Level[],
  boxes: Branch,
  scores: Branch,
  objectness: Branch | undefined,
): Fields[] {
  const counts = boxes.map(({ channels }) => channels / 4);
  if (!counts.every(Number.isInteger) || boxes[0].activation !== 'none') return [];
  const common = {
    boxes: partOf(boxes),
    scores: scoresOf(scores),
    objectness: objectness && scoresOf(objectness),
  };
  const anchors = placeholderAnchors(levels, counts);
  const priors = { ...common, boxFormat: 'priors', anchors } as const;
  const distances = [0.5, 0].flatMap((cellOffset): Fields[] => [
    { ...common, boxFormat: 'distances', cellOffset, bins: counts[0] },
    ...(counts[0]! > 1
      ? [{ ...common, boxFormat: 'distances', cellOffset, anchorsPerCell: counts } as const]
      : []),
  ]);
  return [
    ...distances,
    { ...common, boxFormat: 'cells', anchorsPerCell: counts },
    { ...priors, scores: scoresOf(scores, 0, 'softmax'), background: 'first' },
    ...(scores[0].activation === 'softmax' ? [] : [priors]),
  ];
}

function guessFields(scope: Scope, levels: readonly Level[]): Fields[] {
  const count = levels[0]!.pieces.length;
  const branches =
    count > MOST_BRANCHES
      ? []
      : (branchesOf(levels, ...Array.from({ length: count }, () => anyPiece)) ?? []);
  if (branches.length === 1) return inOneBranch(levels, branches[0]!);
  const scored = branches.filter((branch) => looksLikeScores(scope, branch));
  return branches.flatMap((boxes) => {
    const isGate = (branch: Branch): boolean => branch[0].channels * 4 === boxes[0].channels;
    const rest = branches.filter((branch) => branch !== boxes);
    return rest.flatMap((scores) => {
      const objectness = rest.find((branch) => branch !== scores && isGate(branch));
      // An objectness alone finds every object, and would outrank the head that names them.
      const losesClasses = scored.some(
        (branch) => branch !== objectness && branch[0].channels > scores[0].channels,
      );
      return losesClasses ? [] : inSeveralBranches(levels, boxes, scores, objectness);
    });
  });
}

/** Many of these do not fit the model's shapes, which the caller checks. */
export function guessLevelsHeads({ scope }: Evidence): LevelsHead[] {
  const levels = findRawLevels(scope);
  const order = levels?.[0]?.pieces[0]?.order;
  if (!levels || !order) return [];
  const strides = levels.map(({ stride }) => stride);
  return guessFields(scope, levels).map((fields) => ({
    layout: 'levels',
    strides,
    order,
    ...fields,
  }));
}
