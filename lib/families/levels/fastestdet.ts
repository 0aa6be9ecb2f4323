// FastestDet: one map that joins a sigmoid objectness, a box and a softmax over the classes.
import { NO_LIMIT } from '../../tasks/selection';
import { YOLO_DEFAULTS, YOLO_INPUT } from '../yolo';
import { branchesOf, levelsFamily, partOf } from './family';

export const fastestDet = levelsFamily({
  name: 'fastestdet',
  input: {
    ...YOLO_INPUT,
    fit: 'stretch',
    order: 'bgr',
    interpolation: 'area',
    size: { width: 352, height: 352 },
  },
  defaults: {
    ...YOLO_DEFAULTS,
    scoreThreshold: 0.65,
    maxDetections: NO_LIMIT,
    classAgnostic: true,
  },
  read(levels) {
    const [objectness, boxes, scores] =
      branchesOf(
        levels,
        ({ activation, channels }) => activation === 'sigmoid' && channels === 1,
        ({ activation, channels }) => activation === 'none' && channels === 4,
        ({ activation }) => activation === 'softmax',
      ) ?? [];
    if (!objectness || !boxes || !scores || levels.length > 1) return undefined;
    return {
      head: {
        boxFormat: 'fractions',
        objectness: { ...partOf(objectness), power: 0.6 },
        boxes: partOf(boxes),
        scores: { ...partOf(scores), power: 0.4 },
        classes: scores[0].channels,
        inclusiveEdges: true,
      },
      reason: 'Its one level has a sigmoid objectness, a box, and a softmax over the classes.',
    };
  },
});
