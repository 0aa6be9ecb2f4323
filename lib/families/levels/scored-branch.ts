// Tells class scores from other branches that their channels do not set apart.
import { readBiases } from '../../graph/match/first-layer';
import type { Scope } from '../../onnx/scope';
import { average } from '../input-evidence';
import { type Branch, isRaw } from './family';

/** Most cells hold no object, so trained class logits have biases of −3 and less. Boxes have 0 to 2. */
const MOST_SCORE_BIAS = -2;

export const looksLikeScores = (scope: Scope, branch: Branch): boolean =>
  !isRaw(branch) ||
  average(branch.flatMap(({ conv }) => readBiases(scope, conv) ?? 0)) < MOST_SCORE_BIAS;

/** A model may have as many classes as values for a box, and give them in either order. */
export function boxesFirst(scope: Scope, first: Branch, second: Branch): [Branch, Branch] {
  const isReversed =
    first[0].channels === second[0].channels &&
    looksLikeScores(scope, first) &&
    !looksLikeScores(scope, second);
  return isReversed ? [second, first] : [first, second];
}
