// torchvision's batched_nms runs one NMS for all classes by moving each class's boxes apart:
//
//   NonMaxSuppression(Unsqueeze(boxes + Unsqueeze(Cast(ids) * (ReduceMax(boxes) + 1), 1), 0), ...)
//
// In fp16 the shifted coordinates are up to 32 apart, and the wrong boxes survive.
import type { Builder } from '../../onnx/build';
import { attribute, DataType, isStandard, type Node } from '../../onnx/ir';
import type { Scope } from '../../onnx/scope';

export interface ClassOffset {
  /** The Unsqueeze that gives the shifted boxes their batch axis. */
  batched: Node;
  /** [boxes, 4], not shifted. */
  boxes: string;
  /** [boxes], of an integer type. */
  classIds: string;
  /** The type in which the shift is computed. */
  type: number | undefined;
}

/** Tries a commutative node's operands in both orders. */
function eitherWay<T>(
  node: Node | undefined,
  match: (a: string, b: string) => T | undefined,
): T | undefined {
  const [a, b] = node?.inputs ?? [];
  return a && b ? (match(a, b) ?? match(b, a)) : undefined;
}

export function matchClassOffset(scope: Scope, nms: Node): ClassOffset | undefined {
  const from = (name: string | undefined, op: string): Node | undefined =>
    scope.producerOfType(scope.beforeCasts(name), op);

  const unsqueezed = (name: string | undefined, ...axes: number[]): Node | undefined => {
    const node = from(name, 'Unsqueeze');
    const given = node && scope.axes(node);
    return given?.length === 1 && axes.includes(given[0]!) ? node : undefined;
  };

  // PyTorch 2 exports the colon of offsets[:, None] as a Slice of everything.
  const beforeWholeSlice = (name: string | undefined): string | undefined => {
    const [data, starts, ends, , steps] = from(name, 'Slice')?.inputs ?? [];
    const whole = scope.scalar(starts) === 0 && (scope.scalar(ends) ?? 0) >= 2 ** 31 - 1;
    return whole && (!steps || scope.scalar(steps) === 1) ? data : name;
  };

  const isLargestPlusOne = (name: string, boxes: string): boolean =>
    eitherWay(from(name, 'Add'), (largest, one) => {
      const reduce = from(largest, 'ReduceMax');
      if (!reduce || reduce.attributes.has('axes') || reduce.inputs[1]) return undefined;
      if (attribute(reduce, 'noop_with_empty_axes', 'int')) return undefined;
      const ofBoxes = scope.beforeCasts(reduce.inputs[0]) === scope.beforeCasts(boxes);
      return (ofBoxes && scope.scalar(one) === 1) || undefined;
    }) ?? false;

  if (!isStandard(nms, 'NonMaxSuppression')) return undefined;
  if (attribute(nms, 'center_point_box', 'int')) return undefined;
  const batched = unsqueezed(nms.inputs[0], 0);
  if (!batched) return undefined;
  return eitherWay(from(batched.inputs[0], 'Add'), (boxes, column) => {
    const offsets = beforeWholeSlice(unsqueezed(column, 1, -1)?.inputs[0]);
    return eitherWay(from(offsets, 'Mul'), (ids, step) => {
      const classIds = from(ids, 'Cast')?.inputs[0];
      const type = scope.type(classIds);
      if (!classIds || (type !== DataType.int64 && type !== DataType.int32)) return undefined;
      if (!isLargestPlusOne(step, boxes)) return undefined;
      return { batched, boxes, classIds, type: scope.type(ids) };
    });
  });
}

/** Repeats the matched Unsqueeze on other boxes, since its form depends on the model's opset. */
export function addBatchAxis(builder: Builder, { batched }: ClassOffset, boxes: string): string {
  const inputs = [boxes, ...batched.inputs.slice(1)];
  return builder.value('Unsqueeze', inputs, Object.fromEntries(batched.attributes));
}
