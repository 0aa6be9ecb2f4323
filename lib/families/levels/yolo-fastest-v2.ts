// Yolo-FastestV2: YOLOv5's boxes for three anchors, which share one softmax over the classes.
import { YOLO_DEFAULTS, YOLO_INPUT } from '../yolo';
import {
  assumed,
  branchesOf,
  hasStrides,
  levelsFamily,
  partOf,
  scoresOf,
  withChannels,
} from './family';

// prettier-ignore
const ANCHORS = [
  [[12.64, 19.39], [37.88, 51.48], [55.71, 138.31]],
  [[126.91, 78.23], [131.57, 214.55], [279.92, 258.87]],
] as const;

export const yoloFastestV2 = levelsFamily({
  name: 'yolo-fastest-v2',
  input: { ...YOLO_INPUT, fit: 'stretch', order: 'bgr', size: { width: 352, height: 352 } },
  defaults: { ...YOLO_DEFAULTS, scoreThreshold: 0.3, iouThreshold: 0.4 },
  read(levels) {
    const [scores, boxes, objectness] =
      branchesOf(
        levels,
        ({ activation }) => activation === 'softmax',
        withChannels(12),
        withChannels(3),
      ) ?? [];
    if (!scores || !boxes || !objectness || !hasStrides(levels, 16, 32)) return undefined;
    return {
      head: {
        boxFormat: 'anchors',
        anchors: ANCHORS,
        boxes: { ...scoresOf(boxes), anchorStep: 4 },
        objectness: { ...scoresOf(objectness), anchorStep: 1 },
        scores: { ...partOf(scores), anchorStep: 0 },
        classes: scores[0].channels,
      },
      warnings: [assumed('anchors', 'yolo-fastest-v2', 'anchors')],
      reason:
        'Each level has boxes and objectness for three anchors, and one softmax over the classes.',
    };
  },
});
