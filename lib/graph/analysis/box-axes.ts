// Whether a tensor of boxes has x or y first.
import { isStandard, type Node } from '../../onnx/ir';
import type { Scope } from '../../onnx/scope';
import { numbersOf } from '../../onnx/stored-tensor';
import { endsPostprocessing } from './convs';
import { inOrder, slicedRanges, splitSizes, valueInputs } from './value-sources';

interface Axes {
  /** Relative to the network's own order. It is undefined once the edges are in neither order. */
  swapped: boolean | undefined;
  /** For a single coordinate: whether it lies along the network's second axis. */
  isSecond?: boolean;
}

const AS_PREDICTED: Axes = { swapped: false };

/** Whether four edges, each along the first or the second axis, start with the second. */
export function startsWithSecond(edges: readonly (boolean | undefined)[]): boolean | undefined {
  const [first] = edges;
  const alternate = edges.every((edge, i) => edge === (i % 2 ? !first : first));
  return edges.length === 4 && alternate ? first : undefined;
}

/** A grid runs along x first, so that is where the centres of its boxes first differ. */
function axesOfConstant(scope: Scope, name: string): Axes {
  const constant = scope.constant(name);
  const edges = (constant?.dims.at(-1) === 4 && numbersOf(constant)) || [];
  const moves = (i: number): boolean =>
    Math.abs(edges[i]! + edges[i + 2]! - edges[i % 4]! - edges[(i % 4) + 2]!) > 1e-3;
  for (let i = 4; i < edges.length; i += 4) {
    if (moves(i) !== moves(i + 1)) return { swapped: moves(i + 1) };
  }
  return { swapped: undefined };
}

/** The columns that one output of a node takes from its input, where they are one or all four. */
function pickedColumns(scope: Scope, node: Node, output: number): number[] | undefined {
  if (isStandard(node, 'Split')) {
    const sizes = splitSizes(scope, node) ?? node.outputs.map(() => 4 / node.outputs.length);
    const areSingle = sizes.length >= 4 && sizes.slice(0, output + 1).every((size) => size === 1);
    return areSingle ? [output] : undefined;
  }
  if (isStandard(node, 'Slice')) {
    const [range, ...more] = slicedRanges(scope, node) ?? [];
    const isSingle = range && (range.end === range.start + 1 || range.start === 3);
    return isSingle && range.axis !== 0 && more.length === 0 ? [range.start] : undefined;
  }
  const isPick = isStandard(node, 'Gather') && !!node.attributes.get('axis')?.value;
  return isPick ? scope.numbers(node.inputs[1]) : undefined;
}

function axesOf(scope: Scope, node: Node, output: number, operands: Axes[]): Axes {
  const [{ swapped, isSecond } = AS_PREDICTED] = operands;
  const along = (column: number): boolean | undefined =>
    swapped === undefined ? undefined : swapped !== (column % 2 !== 0);
  const picked = isSecond === undefined ? pickedColumns(scope, node, output) : undefined;
  if (picked?.length === 1) return { swapped, isSecond: along(picked[0]!) };
  if (picked) return { swapped: startsWithSecond(picked.map(along)) };

  const matrix = isStandard(node, 'MatMul') && scope.numbers(node.inputs[1]);
  if (matrix && matrix.length === 16) return { swapped: along(matrix[0] ? 0 : 1) };
  const singles = operands.map((operand) => operand.isSecond);
  if (isStandard(node, 'Concat') && singles.length >= 4 && singles[0] !== undefined)
    return { swapped: startsWithSecond(singles.slice(0, 4)) };
  if (isStandard(node, 'Concat') && singles.length > 1) return { swapped };
  return { swapped, isSecond: singles.find((single) => single !== undefined) };
}

/** Whether the graph has swapped the axes of the boxes that its network predicts. */
export function swapsAxes(scope: Scope, boxes: string): boolean | undefined {
  const known = new Map<string, Axes>();
  const isBoxes = (name: string): boolean => {
    const dims = scope.constant(name)?.dims ?? [];
    return dims.at(-1) === 4 && (dims.at(-2) ?? 1) > 4;
  };
  for (const node of inOrder(scope, scope.upstream([boxes], endsPostprocessing))) {
    const inputs = endsPostprocessing(node) ? [] : valueInputs(node);
    const computed = inputs.flatMap((name) => known.get(name) ?? []);
    const stored = inputs.filter(isBoxes).map((name) => axesOfConstant(scope, name));
    const operands = computed.length > 0 ? computed : stored;
    if (operands.length === 0 && (!endsPostprocessing(node) || node.op === 'Shape')) continue;
    node.outputs.forEach((name, i) => known.set(name, axesOf(scope, node, i, operands)));
  }
  return (known.get(boxes) ?? axesOfConstant(scope, boxes)).swapped;
}
