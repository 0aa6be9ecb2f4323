// Heads that add masks, keypoints or angles to their boxes. Those values would pass for classes.
import { attribute, isStandard, type Node } from '../onnx/ir';
import type { Scope } from '../onnx/scope';
import { hasOp, postprocessingOf, producer } from './structure';
import { startsWithDetections } from './ultralytics';
import { splitsAnchors } from './yolo';

function extendsUltralytics(scope: Scope, node: Node): boolean {
  if (startsWithDetections(scope, node) && node.inputs.length > 2) return true;
  const isAlongValues = node.op === 'Concat' && attribute(node, 'axis', 'int') === 1;
  const first = producer(scope, node.inputs[0], 'Concat');
  return isAlongValues && node.inputs.length > 1 && startsWithDetections(scope, first);
}

/** YOLOv5 joins centre, size and scores. */
function extendsYolov5(node: Node): boolean {
  const axis = attribute(node, 'axis', 'int');
  return isStandard(node, 'Concat') && (axis === 4 || axis === -1) && node.inputs.length > 3;
}

export function detectsMoreThanBoxes(scope: Scope): boolean {
  const { outputs, nodes } = scope.graph;
  if (['segment', 'pose', 'obb'].includes(scope.model.metadata.get('task') ?? '')) return true;
  const ranks = outputs.map(({ dims }) => dims?.length);
  const hasMasks = ranks.includes(4) && ranks.includes(3) && outputs.length <= 3;
  if (
    hasMasks ||
    (ranks.some((rank = 0) => rank >= 3) && outputs.length > 3 && hasOp(nodes, 'RoiAlign'))
  )
    return true;
  const postprocessing = postprocessingOf(scope, outputs[0]?.name);
  const isRawYolov5 = outputs[0]?.dims?.length === 3 && postprocessing.some(splitsAnchors);
  return postprocessing.some(
    (node) => extendsUltralytics(scope, node) || (isRawYolov5 && extendsYolov5(node)),
  );
}
