// The fields of a head of levels, with their defaults filled in.
import type { LevelsHead, LevelsPart } from '../base/types';

export const PART_NAMES = ['boxes', 'scores', 'objectness', 'keypoints'] as const;
export type PartName = (typeof PART_NAMES)[number];

const CENTRED_FORMATS: readonly LevelsHead['boxFormat'][] = ['priors', 'distances', 'offsets'];

function forEachLevel<T extends string | number>(head: LevelsHead, given: T | readonly T[]): T[] {
  return typeof given === 'object' ? [...given] : head.strides.map(() => given);
}

export const anchorCounts = (head: LevelsHead): number[] =>
  head.anchors?.map(({ length }) => length) ?? forEachLevel(head, head.anchorsPerCell ?? 1);

export const cellOffsets = (head: LevelsHead): number[] =>
  forEachLevel(head, head.cellOffset ?? (CENTRED_FORMATS.includes(head.boxFormat) ? 0.5 : 0));

/** The output that holds the part, for each level. */
export const outputsOf = (head: LevelsHead, part: LevelsPart): string[] =>
  forEachLevel(head, part.output ?? head.output ?? '');

/** How many values of each proposal the part takes. */
export function valueCount(
  { bins = 1, classes = 1, keypoints }: LevelsHead,
  name: PartName,
): number {
  const forKeypoints = (keypoints?.count ?? 0) * (keypoints?.hasScores ? 3 : 2);
  return { boxes: 4 * bins, scores: classes, objectness: 1, keypoints: forKeypoints }[name];
}
