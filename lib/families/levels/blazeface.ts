// MediaPipe's BlazeFace: a box and six landmarks in pixels from each anchor, and one logit.
import { NO_LIMIT } from '../../tasks/selection';
import { YOLO_DEFAULTS, YOLO_INPUT } from '../yolo';
import { FACE_LABELS } from './faces';
import { branchesOf, isRaw, levelsFamily, partOf, scoresOf, withChannels } from './family';

const LANDMARKS = ['right_eye', 'left_eye', 'nose', 'mouth', 'right_ear', 'left_ear'];

/** For the front and the back camera's models, and for the full-range one. */
const ANCHORS_BY_STRIDES: Record<string, number[]> = { '8,16': [2, 6], '16,32': [2, 6], '4': [1] };

export const blazeFace = levelsFamily({
  name: 'blazeface',
  input: {
    ...YOLO_INPUT,
    mean: [127.5, 127.5, 127.5],
    std: [127.5, 127.5, 127.5],
    padding: 0,
    size: { width: 128, height: 128 },
  },
  defaults: { ...YOLO_DEFAULTS, scoreThreshold: 0.5, iouThreshold: 0.3, maxDetections: NO_LIMIT },
  read(levels) {
    const anchors = ANCHORS_BY_STRIDES[levels.map(({ stride }) => stride).join()];
    if (!anchors) return undefined;
    const [boxes, scores] =
      branchesOf(levels, withChannels(anchors.map((count) => 16 * count)), withChannels(anchors)) ??
      [];
    if (!boxes || !scores || !isRaw(boxes) || boxes[0].output === scores[0].output)
      return undefined;
    return {
      head: {
        boxFormat: 'offsets',
        anchorsPerCell: anchors,
        boxes: partOf(boxes),
        keypoints: {
          ...partOf(boxes, 4),
          count: 6,
          names: LANDMARKS,
          unit: 'pixel',
          cellOffset: 0.5,
        },
        scores: scoresOf(scores),
        classes: 1,
        blend: 'suppressed',
      },
      labels: FACE_LABELS,
      reason:
        "Each of BlazeFace's anchors has sixteen values for its box and landmarks, and one score.",
    };
  },
});
