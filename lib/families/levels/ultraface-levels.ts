// UltraFace as exported "without postprocessing", which leaves its boxes as offsets from priors.
import { ultraface } from '../ultraface';
import { assumed, branchesOf, isRaw, levelsFamily, partOf, scoresOf, withChannels } from './family';
import { priorsFor } from './priors';

export const ultrafaceLevels = levelsFamily({
  ...ultraface,
  name: 'ultraface-levels',
  read(levels, { scope }) {
    const priors = priorsFor(levels);
    if (!priors || levels.length !== 4 || scope.graph.outputs.length !== 2) return undefined;
    const [boxes, scores] =
      branchesOf(levels, withChannels(priors.channels(4)), withChannels(priors.channels(2))) ?? [];
    if (!boxes || !scores || !isRaw(boxes) || scores[0].activation === 'sigmoid') return undefined;
    return {
      head: {
        boxFormat: 'priors',
        anchors: priors.anchors,
        boxes: partOf(boxes),
        scores: scoresOf(scores, 0, 'softmax'),
        classes: 2,
        background: 'first',
        maxCandidates: 200,
      },
      labels: ['background', 'face'],
      warnings: [assumed('prior boxes and variances', 'ultraface-levels', 'anchors, variances')],
      reason: "Its outputs join UltraFace's four levels of box offsets and of two classes.",
    };
  },
});
