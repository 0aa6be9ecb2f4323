// Ultralytics' NMS of oriented boxes, which an export spells out as a matrix of ProbIoU.
import { isStandard, type Node } from '../onnx/ir';
import type { Scope } from '../onnx/scope';
import type { Selection } from '../tasks/selection';
import { hasOp, postprocessingOf } from './structure';

/** Nothing else in such a graph takes a logarithm. */
export const hasRotatedNms = (postprocessing: readonly Node[]): boolean =>
  hasOp(postprocessing, 'Log') && hasOp(postprocessing, 'Sqrt');

/** Returns nothing unless the graph shows its threshold of overlap. */
export function readRotatedNms(
  scope: Scope,
  postprocessing: readonly Node[],
): Partial<Selection> | undefined {
  const tests = postprocessing.flatMap((node) => {
    const limit = scope.scalar(node.inputs[1]);
    if (!isStandard(node, 'Greater', 'GreaterOrEqual', 'Less') || limit === undefined) return [];
    return { limit, behind: postprocessingOf(scope, node.inputs[0]) };
  });
  // Later tests count the overlaps, so the first has the fewest nodes behind it.
  const [ofOverlap] = tests
    .filter(({ behind }) => hasRotatedNms(behind))
    .sort((a, b) => a.behind.length - b.behind.length);
  if (!ofOverlap || !(ofOverlap.limit >= 0 && ofOverlap.limit <= 1)) return undefined;
  const ofScore = tests.find(({ behind }) => hasOp(behind, 'Sigmoid') && !hasOp(behind, 'TopK'));
  return {
    scoreThreshold: ofScore?.limit,
    iouThreshold: ofOverlap.limit,
    classAgnostic: !hasOp(ofOverlap.behind, 'ArgMax'),
  };
}
