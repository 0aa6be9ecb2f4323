// YOLO5Face without its decoding: YOLOv5's levels, with five landmarks ahead of the one class.
import { YOLO_DEFAULTS, YOLO_INPUT } from '../yolo';
import { FACE_LABELS, FIVE_LANDMARKS } from './faces';
import { assumed, hasStrides, isRaw, levelsFamily, partOf, scoresOf } from './family';
import { type Anchors, findAnchorBranch, hasLoneClassAt } from './yolov5-levels';

// prettier-ignore
const ANCHORS: Anchors = [
  [[4, 5], [8, 10], [13, 16]], [[23, 29], [43, 55], [73, 105]], [[146, 217], [231, 300], [335, 433]],
];

export const yolov5Face = levelsFamily({
  name: 'yolov5-face',
  input: YOLO_INPUT,
  defaults: { ...YOLO_DEFAULTS, scoreThreshold: 0.3, iouThreshold: 0.5 },
  read(levels, { scope, namedClasses }) {
    const { branch, values } = findAnchorBranch(levels) ?? {};
    if (!branch || values !== 16 || !isRaw(branch) || !hasStrides(levels, 8, 16, 32))
      return undefined;
    const isVouchedFor = (namedClasses ?? 1) === 1 && hasLoneClassAt(scope, branch, 15);
    return {
      head: {
        boxFormat: 'anchors',
        anchors: ANCHORS,
        boxes: scoresOf(branch),
        objectness: scoresOf(branch, 4),
        keypoints: { ...partOf(branch, 5), ...FIVE_LANDMARKS, unit: 'anchor' },
        scores: scoresOf(branch, 15),
        classes: 1,
      },
      labels: FACE_LABELS,
      warnings: [assumed('anchors', 'yolov5-face', 'anchors')],
      reason: isVouchedFor
        ? 'Each anchor has a box, an objectness, ten values for landmarks and, by its bias, one class.'
        : undefined,
    };
  },
});
