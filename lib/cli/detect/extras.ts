// Masks, keypoints and rotated boxes, as each output format defines them.
import { toRle } from '../../api/masks';
import type { Detection, Keypoint, Point, RotatedBox, Size, TaskName } from '../../base/types';
import { toRectangle } from '../../geometry/boxes';
import { joinPolygons, polygonsOf } from '../../geometry/polygons';
import { cornersOf } from '../../geometry/rotated';
import { areaOfSpans, spansOfMask } from '../../geometry/spans';
import { KEYPOINT_THRESHOLD } from '../../image/marks';

export const rounded = (value: number, digits: number): number => Number(value.toFixed(digits));

/** Ultralytics starts at the bottom right of an unturned box, and goes up. */
function ultralyticsCorners(box: RotatedBox): Point[] {
  const corners = cornersOf(box);
  return [2, 1, 0, 3].map((i) => corners[i]!);
}

/** JSON has no bytes, so a mask takes COCO's compressed form. */
export const forJson = (detection: Detection, image: Size): object =>
  detection.mask ? { ...detection, mask: toRle(detection.mask, image) } : detection;

/** COCO has no rotated boxes, so theirs are the fields of Ultralytics' results. */
export function cocoExtras({ mask, keypoints, rotated }: Detection, image: Size): object {
  return {
    segmentation: mask && toRle(mask, image),
    keypoints: keypoints?.flatMap(({ x, y, score = 1 }) => [x, y, score]),
    rbox: rotated && [rotated.cx, rotated.cy, rotated.width, rotated.height, rotated.angle],
    poly: rotated && ultralyticsCorners(rotated).flatMap(({ x, y }) => [x, y]),
  };
}

type Column = (detection: Detection, image: Size) => string | number | undefined;

const csvKeypoint = ({ x, y, score }: Keypoint): number[] => [
  rounded(x, 2),
  rounded(y, 2),
  ...(score === undefined ? [] : [rounded(score, 5)]),
];

/** The columns that follow a box's, for each task. A cell with several numbers holds JSON. */
export const CSV_EXTRAS: Record<TaskName, Record<string, Column>> = {
  detect: {},
  segment: {
    maskArea: ({ mask }, image) => mask && areaOfSpans(spansOfMask(mask), image),
    mask: ({ mask }, image) => mask && JSON.stringify(toRle(mask, image)),
  },
  pose: { keypoints: ({ keypoints }) => JSON.stringify(keypoints?.map(csvKeypoint)) },
  obb: {
    cx: ({ rotated }) => rotated && rounded(rotated.cx, 2),
    cy: ({ rotated }) => rotated && rounded(rotated.cy, 2),
    rotatedWidth: ({ rotated }) => rotated && rounded(rotated.width, 2),
    rotatedHeight: ({ rotated }) => rotated && rounded(rotated.height, 2),
    angle: ({ rotated }) => rotated && rounded(rotated.angle, 5),
  },
};

export interface YoloOptions {
  withScores?: boolean;
  keypointThreshold?: number;
}

const [HIDDEN, VISIBLE] = ['0', '2'];

/** What follows the class on a line of Ultralytics' labels. An empty mask has nothing. */
export function yoloGeometry(
  { box, mask, rotated, keypoints = [] }: Detection,
  { width, height }: Size,
  { withScores, keypointThreshold = KEYPOINT_THRESHOLD }: YoloOptions,
): string[] {
  const sharesOf = ({ x, y }: Point): string[] =>
    [x / width, y / height].map((share) => Math.min(1, Math.max(0, share)).toFixed(6));
  if (mask) return joinPolygons(polygonsOf(mask)).flatMap(sharesOf);
  if (rotated) return ultralyticsCorners(rotated).flatMap(sharesOf);
  // Training takes any number but 0 for visible, so labels cannot hold the score.
  const visibility = (score: number): string =>
    withScores ? score.toFixed(6) : score >= keypointThreshold ? VISIBLE : HIDDEN;
  const [x, y, across, down] = toRectangle(box);
  return [
    ...sharesOf({ x: x + across / 2, y: y + down / 2 }),
    ...[across / width, down / height].map((share) => share.toFixed(6)),
    ...keypoints.flatMap(({ score, ...point }) => [
      ...sharesOf(point),
      ...(score === undefined ? [] : [visibility(score)]),
    ]),
  ];
}
