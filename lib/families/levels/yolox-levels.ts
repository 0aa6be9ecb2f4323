// YOLOX with an output for each level, as exports for NPUs leave it.
import { yolox } from '../yolox';
import {
  anyPiece,
  branchesOf,
  isRaw,
  levelsFamily,
  partOf,
  scoresOf,
  withChannels,
} from './family';

export const yoloxLevels = levelsFamily({
  ...yolox,
  name: 'yolox-levels',
  read(levels, { scope }) {
    const [boxes, objectness, scores] =
      branchesOf(levels, withChannels(4), withChannels(1), anyPiece) ?? [];
    // One output that joins the levels is the family yolox.
    if (!boxes || !objectness || !scores || scope.graph.outputs.length === 1) return undefined;
    if (!isRaw(boxes) || levels.length < 3 || scores[0].activation === 'softmax') return undefined;
    // With outputs of their own, the three could as well be FCOS's distances, centreness and classes.
    const isJoined = boxes[0].start === 0 && objectness[0].start === 4 && scores[0].start === 5;
    return {
      head: {
        boxFormat: 'cells',
        boxes: partOf(boxes),
        objectness: scoresOf(objectness),
        scores: scoresOf(scores),
        classes: scores[0].channels,
        inclusiveEdges: true,
      },
      reason: isJoined
        ? 'Each level joins boxes, objectness and class scores, as YOLOX does.'
        : undefined,
    };
  },
});
