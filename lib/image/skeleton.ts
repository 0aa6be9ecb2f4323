// The shapes that show a detection's keypoints.
import type { Keypoint } from '../base/types';
import type { Rgb } from './canvas';
import { type Bone, KEYPOINT_THRESHOLD, type Style } from './marks';
import { inkOn } from './paint/captions';
import type { Shape } from './paint/overlay';

const COCO_KEYPOINTS = 17;

/** As in COCO's annotations, but counted from 0. */
// prettier-ignore
const COCO_SKELETON: readonly Bone[] = [
  [15, 13], [13, 11], [16, 14], [14, 12], [11, 12], [5, 11], [6, 12], [5, 6], [5, 7], [6, 8],
  [7, 9], [8, 10], [1, 2], [0, 1], [0, 2], [1, 3], [2, 4], [3, 5], [4, 6],
];

/** In line widths. */
const [DOT, CORE] = [2.6, 1.3];

export function skeletonShapes(
  keypoints: readonly Keypoint[],
  { skeleton, keypointThreshold = KEYPOINT_THRESHOLD }: Style,
  colour: Rgb,
  width: number,
): Shape[] {
  const isShown = ({ score = Infinity }: Keypoint): boolean => score >= keypointThreshold;
  const bones = (skeleton ?? (keypoints.length === COCO_KEYPOINTS ? COCO_SKELETON : []))
    .map(([from, to]) => [keypoints[from]!, keypoints[to]!])
    .filter((ends) => ends.every(isShown));
  return [
    ...bones.map((points): Shape => ({ kind: 'line', points, colour, width })),
    ...keypoints.filter(isShown).flatMap((point): Shape[] => [
      { kind: 'line', points: [point], colour, width: DOT * width },
      { kind: 'line', points: [point], colour: inkOn(colour), width: CORE * width },
    ]),
  ];
}
