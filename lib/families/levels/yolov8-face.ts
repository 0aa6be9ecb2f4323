// YOLOv8-face without its decoding: Ultralytics' pose head, with five landmarks and one class.
import { ULTRALYTICS_INPUT } from '../ultralytics';
import { YOLO_DEFAULTS } from '../yolo';
import { FACE_LABELS, FIVE_LANDMARKS } from './faces';
import { branchesOf, isRaw, levelsFamily, partOf, scoresOf, withChannels } from './family';
import { BINS } from './yolov8-levels';

export const yolov8Face = levelsFamily({
  name: 'yolov8-face',
  input: ULTRALYTICS_INPUT,
  defaults: { ...YOLO_DEFAULTS, iouThreshold: 0.7 },
  read(levels) {
    const [boxes, scores, landmarks] =
      branchesOf(levels, withChannels(4 * BINS), withChannels(1), withChannels(15)) ?? [];
    if (!boxes || !scores || !landmarks || !isRaw(boxes, landmarks)) return undefined;
    return {
      head: {
        boxFormat: 'distances',
        bins: BINS,
        boxes: partOf(boxes),
        scores: scoresOf(scores),
        keypoints: { ...scoresOf(landmarks), ...FIVE_LANDMARKS, hasScores: true, scale: 2 },
        classes: 1,
      },
      labels: FACE_LABELS,
      reason:
        'Each level has convolutions for its distances, for one class, and for five landmarks.',
    };
  },
});
