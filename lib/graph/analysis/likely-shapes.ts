// What postprocessing shows of its values' shapes, without shape inference.
import { attribute, isStandard, type Node } from '../../onnx/ir';
import type { Scope } from '../../onnx/scope';
import { beforeQuantisation, isConv } from './convs';

const ELEMENTWISE = `Add Sub Mul Div Pow Exp Min Max Clip Relu Sigmoid Softmax Where MatMul Concat
  Cast Identity QuantizeLinear DequantizeLinear`.split(/\s+/);
const LIKE_FIRST = ['Slice', 'Split', 'ScatterND', 'GatherElements', 'Tile', 'Pad'];

/** The lengths that a Reshape asks for, with NaN for those that are computed. */
export function targetShape(scope: Scope, reshape: Node): number[] | undefined {
  const shape = reshape.inputs[1];
  const isOneLength = (part: string): boolean => !!scope.producerOfType(part, 'Unsqueeze');
  const parts = scope
    .producerOfType(shape, 'Concat')
    ?.inputs.map((part) => scope.numbers(part) ?? (isOneLength(part) ? [NaN] : undefined));
  return scope.numbers(shape) ?? (parts?.every((part) => !!part) ? parts.flat() : undefined);
}

/** The number of axes of the main graph's values. An operand that is not known does not count. */
export function likelyRanks(scope: Scope): (name: string | undefined) => number | undefined {
  const { inputs, valueInfo, nodes } = scope.graph;
  const ranks = new Map([...inputs, ...valueInfo].map(({ name, dims }) => [name, dims?.length]));
  const rankOf = (name = ''): number | undefined =>
    scope.constant(name)?.dims.length ?? ranks.get(name);

  function infer(node: Node): number | undefined {
    const first = rankOf(node.inputs[0]);
    if (isConv(node)) return 4;
    if (isStandard(node, ...LIKE_FIRST)) return first;
    if (isStandard(node, 'Reshape')) return targetShape(scope, node)?.length;
    if (isStandard(node, 'Transpose')) return attribute(node, 'perm', 'ints')?.length;
    if (isStandard(node, ...ELEMENTWISE))
      return node.inputs.reduce((most, name) => Math.max(most, rankOf(name) ?? 0), 0) || undefined;
    const axes = isStandard(node, 'Squeeze', 'Unsqueeze') ? scope.axes(node)?.length : undefined;
    return first && axes && first + (node.op === 'Squeeze' ? -axes : axes);
  }
  for (const node of nodes) {
    const rank = infer(node);
    for (const name of node.outputs) ranks.set(name, ranks.get(name) ?? rank);
  }
  return rankOf;
}

/** Whether the third axis of a value with so many axes plainly has the length 1. */
export function hasUnitThirdAxis(scope: Scope, value: string, rank: number): boolean {
  const isThird = (axis: number | undefined): boolean => axis === 2 || axis === 2 - rank;
  const name = beforeQuantisation(scope, value) ?? '';
  const declared = scope.graph.valueInfo.find((each) => each.name === name);
  const node = scope.producer(name);
  const dims = scope.constant(name)?.dims ?? declared?.dims;
  if (dims?.[2] === 1 || !node) return dims?.[2] === 1;
  if (isStandard(node, 'Reshape')) return targetShape(scope, node)?.[2] === 1;
  if (isStandard(node, 'Unsqueeze')) return !!scope.axes(node)?.some(isThird);
  const [start, end, axis] = [1, 2, 3].map((position) => scope.scalar(node.inputs[position]));
  if (isStandard(node, 'Slice')) return isThird(axis) && end === (start ?? NaN) + 1;
  if (!isStandard(node, 'Split') || !isThird(attribute(node, 'axis', 'int'))) return false;
  const sizes = attribute(node, 'split', 'ints') ?? scope.numbers(node.inputs[1]);
  return sizes?.[node.outputs.indexOf(name)] === 1;
}
