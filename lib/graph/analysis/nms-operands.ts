// The boxes and scores that an NMS node reads, and other tensors that hold the same.
import { isStandard, type Node } from '../../onnx/ir';
import type { Scope } from '../../onnx/scope';
import { endsPostprocessing } from './convs';
import { before, beforeRearranging, MOVES } from './value-sources';

/** Whether a value is each box's best class. */
export const isBestClass = (scope: Scope, name: string | undefined): boolean =>
  isStandard(scope.producer(before(scope, name, MOVES)), 'ArgMax');

/** YOLOv7 keeps classes apart by adding a multiple of the class id to each box. */
export function unshiftedBoxes(scope: Scope, nms: Node): { boxes: string; areApart: boolean } {
  const [given = ''] = nms.inputs;
  const terms = scope.producerOfType(scope.beforeCasts(given), 'Add')?.inputs ?? [];
  for (const [i, term] of terms.entries()) {
    const factors = scope.producerOfType(beforeRearranging(scope, term), 'Mul')?.inputs ?? [];
    if (!factors.some((factor) => isBestClass(scope, factor))) continue;
    return { boxes: terms[1 - i]!, areApart: !factors.some((name) => scope.scalar(name) === 0) };
  }
  return { boxes: given, areApart: !!nms.inputs[5] };
}

/** What a tensor of boxes is made of, whatever the order of its columns. */
function ingredients(scope: Scope, boxes: string): string {
  const origin = beforeRearranging(scope, boxes);
  const node = scope.producer(origin);
  const reorders = isStandard(node, 'Gather') && scope.numbers(node!.inputs[1])?.length === 4;
  if (reorders) return beforeRearranging(scope, node!.inputs[0]);
  if (!isStandard(node, 'Concat') || node!.inputs.length !== 4) return origin;
  const edges = node!.inputs.map((name) => beforeRearranging(scope, name));
  const wholes = edges.map((name) => {
    const pick = scope.producer(name);
    const picks = isStandard(pick, 'Slice', 'Split', 'Gather');
    return picks ? beforeRearranging(scope, pick!.inputs[0]) : name;
  });
  return [...new Set(wholes)].sort().join('\n');
}

/** Whether `name` holds the same corners as `boxes`, in any order and times any constant. */
export function holdsSameBoxes(scope: Scope, name: string, boxes: string): boolean {
  const wanted = [beforeRearranging(scope, boxes), ingredients(scope, boxes)];
  for (let steps = 0; steps < 4; steps++) {
    const origin = beforeRearranging(scope, name);
    const parts = ingredients(scope, origin);
    if (wanted.includes(origin) || wanted.includes(parts)) return true;
    const node = scope.producer(origin);
    const scales = isStandard(node, 'Mul', 'Div') && scope.numbers(node!.inputs[1]);
    if (!node || endsPostprocessing(node) || (!scales && parts === origin)) return false;
    name = scales ? node.inputs[0]! : parts;
  }
  return false;
}
