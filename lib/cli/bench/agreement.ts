// A time means something only if the pipelines find the same objects.
import type { Detection } from '../../base/types';
import { type Candidate, iou } from './baseline-boxes';
import type { Outcome } from './baseline-pipeline';

/** Pipelines resize differently, which moves a score by up to about this much. */
const SCORE_MARGIN = 0.15;

/** How many of one pipeline's confident boxes the other found too. */
export interface Agreement {
  matched: number;
  of: number;
}

export const toCandidate = ({ classId, score, box }: Detection): Candidate => ({
  classId,
  score,
  box: [box.x1, box.y1, box.x2, box.y2],
});

/** Clipping is left to halfbox alone, so a box at an edge overlaps its twin a little less. */
export function agreementOf(
  expected: Pick<Outcome, 'boxes'>[],
  actual: Pick<Outcome, 'boxes'>[],
  threshold: number,
): Agreement | null {
  if (!expected[0]?.boxes) return null;
  const outcomes = expected.flatMap(({ boxes = [] }, i) => {
    const isFound = ({ classId, box }: Candidate): boolean =>
      !!actual[i]?.boxes?.some((found) => found.classId === classId && iou(found.box, box) > 0.6);
    return boxes.filter(({ score }) => score > threshold + SCORE_MARGIN).map(isFound);
  });
  return { matched: outcomes.filter(Boolean).length, of: outcomes.length };
}
