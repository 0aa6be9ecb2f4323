// YOLOX with an output for each level, as exports for NPUs leave it.
import { hasFocus } from '../structure';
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
import { boxesFirst } from './scored-branch';

export const yoloxLevels = levelsFamily({
  ...yolox,
  name: 'yolox-levels',
  read(levels, { scope }) {
    const [first, objectness, second] =
      branchesOf(levels, withChannels(4), withChannels(1), anyPiece) ?? [];
    // One output that joins the levels is the family yolox.
    if (!first || !objectness || !second || scope.graph.outputs.length === 1) return undefined;
    const [boxes, scores] = boxesFirst(scope, first, second);
    if (!isRaw(boxes) || levels.length < 3 || scores[0].activation === 'softmax') return undefined;
    // With outputs of their own, only the stem tells the three from FCOS's distances, centreness and
    // classes.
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
      reason:
        isJoined || hasFocus(scope)
          ? 'Each level has boxes, objectness and class scores, as YOLOX does.'
          : undefined,
    };
  },
});
