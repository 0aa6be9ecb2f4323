// Which network lies ahead of a graph's NMS. That, and not the form of the outputs, decides what
// pixels it was trained on.
import { isConv } from '../../graph/analysis/convs';
import { attribute, isStandard, type Node } from '../../onnx/ir';
import type { Scope } from '../../onnx/scope';
import type { ReadyBoxes } from './ready-boxes';
import { putsChannelsLast } from './scored-classes';
import { hasFocus, hasOp, hasSilu, postprocessingOf, producer } from '../structure';
import { startsWithDetections } from '../ultralytics';
import { splitsAnchors } from '../yolo';

/** `'yolo-like'` joins its levels with the channels first, as the later YOLOs do, and shows no more. */
export type NetworkKind =
  'rtmdet' | 'yolox' | 'yolov6' | 'yolov7' | 'yolov9' | 'mmyolo' | 'yolo-like';

/** RTMDet's backbone has SiLU, depthwise 5 × 5 kernels, and attention over its channels. */
function isCspNext(scope: Scope): boolean {
  const { nodes } = scope.graph;
  const isLargeDepthwise = (node: Node): boolean =>
    isConv(node) &&
    (attribute(node, 'group', 'int') ?? 1) > 1 &&
    attribute(node, 'kernel_shape', 'ints')?.join() === '5,5';
  return (
    hasSilu(scope) &&
    nodes.some(isLargeDepthwise) &&
    hasOp(nodes, 'HardSigmoid', 'GlobalAveragePool')
  );
}

/** YOLOv6 puts an objectness of ones between its boxes and its scores. */
function joinsYolov6(scope: Scope, node: Node): boolean {
  const [boxes, ones] = node.inputs;
  const isJoin = isStandard(node, 'Concat') && node.inputs.length === 3;
  return isJoin && !!producer(scope, boxes, 'Mul') && !postprocessingOf(scope, ones).some(isConv);
}

export const networkKind = (
  scope: Scope,
  { nms, candidates }: ReadyBoxes,
): NetworkKind | undefined => kindBehind(scope, candidates, nms.inputs[1]!);

export function kindBehind(
  scope: Scope,
  candidates: string,
  scores: string,
): NetworkKind | undefined {
  const decoding = postprocessingOf(scope, candidates);
  const all = postprocessingOf(scope, candidates, scores);
  const hasExp = hasOp(decoding, 'Exp');
  if (hasExp && hasFocus(scope)) return 'yolox';
  if (all.some((node) => startsWithDetections(scope, node))) return 'yolov9';
  if (!hasExp && all.some(splitsAnchors)) return 'yolov7';
  if (!all.some(putsChannelsLast)) {
    if (
      all.some(
        (node) =>
          joinsYolov6(scope, node) && hasOp(postprocessingOf(scope, node.inputs[2]), 'Sigmoid'),
      )
    )
      return 'yolov6';
    return hasExp ? undefined : 'yolo-like';
  }
  if (isCspNext(scope)) return 'rtmdet';
  // MMYOLO scales by the strides once the levels are joined, and MMDetection before that.
  const scalesJoined = decoding.some(
    (node) =>
      isStandard(node, 'Mul') &&
      producer(scope, node.inputs[0], 'Concat') &&
      postprocessingOf(scope, node.inputs[0]).some(isConv),
  );
  return !hasExp && (scalesJoined || hasOp(decoding, 'Sigmoid')) ? 'mmyolo' : undefined;
}
