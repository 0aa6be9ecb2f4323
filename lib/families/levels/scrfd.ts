// InsightFace's SCRFD: for each level, an output of scores, of distances, and perhaps of landmarks.
import { NO_LIMIT } from '../../tasks/selection';
import { YOLO_DEFAULTS, YOLO_INPUT } from '../yolo';
import { FACE_LABELS, FIVE_LANDMARKS } from './faces';
import {
  branchesOf,
  hasStrides,
  isRaw,
  levelsFamily,
  partOf,
  scoresOf,
  withChannels,
} from './family';

export const scrfd = levelsFamily({
  name: 'scrfd',
  input: {
    ...YOLO_INPUT,
    fit: 'top-left',
    sidesFrom: 'aspect-ratio',
    scaleBack: 'by-height',
    mean: [127.5, 127.5, 127.5],
    std: [128, 128, 128],
    padding: 0,
  },
  defaults: { ...YOLO_DEFAULTS, scoreThreshold: 0.5, iouThreshold: 0.4, maxDetections: NO_LIMIT },
  read(levels, { scope }) {
    // The face models have three levels, and the one for people has five.
    const isForFaces = hasStrides(levels, 8, 16, 32);
    if (!isForFaces && !hasStrides(levels, 8, 16, 32, 64, 128)) return undefined;
    const anchors = isForFaces ? 2 : 1;
    const tests = [withChannels(anchors), withChannels(4 * anchors)] as const;
    const [scores, boxes, landmarks] =
      branchesOf(levels, ...tests, withChannels(10 * anchors)) ??
      branchesOf(levels, ...tests) ??
      [];
    if (!scores || !boxes || !isRaw(boxes, landmarks) || scores[0].activation === 'softmax')
      return undefined;
    if (scope.graph.outputs.length !== levels.flatMap(({ pieces }) => pieces).length)
      return undefined;
    // Any FCOS for one class has the outputs of the five levels without landmarks.
    const isVouchedFor = !!landmarks || (isForFaces && !isRaw(scores));
    return {
      head: {
        boxFormat: 'distances',
        anchorsPerCell: anchors,
        cellOffset: 0,
        boxes: partOf(boxes),
        scores: scoresOf(scores),
        keypoints: landmarks && {
          ...partOf(landmarks),
          ...(isForFaces ? FIVE_LANDMARKS : { count: 5 }),
        },
        classes: 1,
        inclusiveEdges: true,
      },
      labels: isForFaces ? FACE_LABELS : undefined,
      reason: isVouchedFor
        ? "Each level has SCRFD's outputs of one score and four distances for each anchor."
        : undefined,
    };
  },
});
