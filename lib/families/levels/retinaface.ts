// RetinaFace in PyTorch, and its slim and RFB forms: offsets from prior boxes, a softmax over
// background and face, and landmarks.
import { YOLO_DEFAULTS, YOLO_INPUT } from '../yolo';
import { FACE_LABELS, FIVE_LANDMARKS } from './faces';
import { assumed, branchesOf, isRaw, levelsFamily, partOf, scoresOf, withChannels } from './family';
import { priorsFor } from './priors';

export const retinaFace = levelsFamily({
  name: 'retinaface',
  input: {
    ...YOLO_INPUT,
    fit: 'top-left',
    order: 'bgr',
    mean: [104, 117, 123],
    std: [1, 1, 1],
    padding: 'mean',
    rounding: 'half-even',
  },
  defaults: { ...YOLO_DEFAULTS, scoreThreshold: 0.6, iouThreshold: 0.4, maxDetections: 750 },
  read(levels, { scope }) {
    const priors = priorsFor(levels);
    if (!priors || scope.graph.outputs.length !== 3) return undefined;
    const [boxes, scores, landmarks] =
      branchesOf(levels, ...[4, 2, 10].map((values) => withChannels(priors.channels(values)))) ??
      [];
    if (
      !boxes ||
      !scores ||
      !landmarks ||
      !isRaw(boxes, landmarks) ||
      scores[0].activation === 'sigmoid'
    )
      return undefined;
    return {
      head: {
        boxFormat: 'priors',
        anchors: priors.anchors,
        boxes: partOf(boxes),
        scores: scoresOf(scores, 1, 'softmax'),
        keypoints: {
          ...partOf(landmarks),
          ...FIVE_LANDMARKS,
          unit: 'anchor',
          scale: 0.1,
          cellOffset: 0.5,
        },
        classes: 1,
        inclusiveEdges: true,
      },
      labels: FACE_LABELS,
      warnings: [assumed('prior boxes and variances', 'retinaface', 'anchors, variances')],
      reason:
        "Its outputs join RetinaFace's levels of box offsets, two classes and five landmarks.",
    };
  },
});
