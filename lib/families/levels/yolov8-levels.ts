// Ultralytics' head without its decoding, as exports for NPUs leave it: for each level, the logits
// of a distribution over each distance, and the class scores.
import { ULTRALYTICS_INPUT } from '../ultralytics';
import { YOLO_DEFAULTS } from '../yolo';
import {
  anyPiece,
  branchesOf,
  isRaw,
  levelsFamily,
  partOf,
  scoresOf,
  withChannels,
} from './family';
import { boxesFirst } from './scored-branch';

export const BINS = 16;

export const yolov8Levels = levelsFamily({
  name: 'yolov8-levels',
  input: ULTRALYTICS_INPUT,
  defaults: { ...YOLO_DEFAULTS, iouThreshold: 0.7 },
  read(levels, { scope, namedClasses }) {
    const [first, second] =
      branchesOf(levels, withChannels(4 * BINS), anyPiece) ??
      // YOLO26 and YOLOv6's small models give each distance directly.
      branchesOf(levels, withChannels(4), anyPiece) ??
      [];
    if (!first || !second) return undefined;
    const [boxes, scores] = boxesFirst(scope, first, second);
    if (!isRaw(boxes) || levels.length < 2) return undefined;
    const { channels: classes, activation } = scores[0];
    const bins = boxes[0].channels / 4;
    if (activation !== 'none' && activation !== 'sigmoid') return undefined;
    // Many heads have four box values, in other units.
    const isVouchedFor =
      bins === BINS ? classes === (namedClasses ?? classes) : classes === namedClasses;
    return {
      head: {
        boxFormat: 'distances',
        bins,
        boxes: partOf(boxes),
        scores: scoresOf(scores),
        classes,
      },
      reason: isVouchedFor
        ? `Each level has one convolution for its distances, with ${bins} values for each, and one for its classes.`
        : undefined,
    };
  },
});
