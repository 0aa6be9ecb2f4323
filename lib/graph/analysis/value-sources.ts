// Where the numbers in a tensor come from, as opposed to its shape or the indices that pick them.
import { attribute, isStandard, type Node } from '../../onnx/ir';
import type { Scope } from '../../onnx/scope';
import type { Edge } from './flow';

/** These keep every element, in its order. */
export const RESHAPES = ['Cast', 'Identity', 'Reshape', 'Flatten', 'Squeeze', 'Unsqueeze'];
export const GATHERS = ['Gather', 'GatherND', 'GatherElements'];
/** Their results hold only elements of their first input, or padding. */
// prettier-ignore
export const MOVES = [
  ...RESHAPES, ...GATHERS, 'Transpose', 'Slice', 'Split', 'Tile', 'Expand', 'Pad', 'Compress',
  'TopK', 'ReduceMax', 'QuantizeLinear', 'DequantizeLinear',
];

export function valueInputs(node: Node): string[] {
  const { inputs } = node;
  if (isStandard(node, 'Shape', 'Size', 'ConstantOfShape')) return [];
  if (isStandard(node, ...MOVES)) return inputs.slice(0, 1);
  if (isStandard(node, 'Where')) return inputs.slice(1);
  return isStandard(node, 'ScatterND') ? inputs.toSpliced(1, 1) : inputs.filter(Boolean);
}

export const carriesValues = ({ node, from }: Edge): boolean =>
  !node || valueInputs(node).includes(from);

/** Follows a value back through nodes of these types, by their first input. */
export function before(scope: Scope, name: string | undefined, ops: readonly string[]): string {
  let node = scope.producer(name);
  while (isStandard(node, ...ops)) {
    name = node!.inputs[0];
    node = scope.producer(name);
  }
  return name ?? '';
}

export const beforeRearranging = (scope: Scope, name: string | undefined): string =>
  before(scope, name, [...RESHAPES, 'Transpose']);

/** What a Slice takes from one axis. */
export interface Range {
  axis: number;
  start: number;
  end: number;
}

/** Leaves out the axes that a Slice takes whole. It knows only constant bounds and steps of 1. */
export function slicedRanges(scope: Scope, { inputs }: Node): Range[] | undefined {
  const [starts, ends, axes, steps] = inputs.slice(1).map((name) => scope.numbers(name));
  if (!starts || ends?.length !== starts.length || (inputs[3] && !axes)) return undefined;
  if (inputs[4] && !steps?.every((step) => step === 1)) return undefined;
  return starts
    .map((start, i) => ({ axis: axes?.[i] ?? i, start, end: ends[i]! }))
    .filter(({ start, end }) => start !== 0 || end < 2 ** 31 - 1);
}

/** The lengths of a Split's outputs, where it states them. */
export const splitSizes = (scope: Scope, split: Node): readonly number[] | undefined =>
  attribute(split, 'split', 'ints') ?? scope.numbers(split.inputs[1]);

/** The nodes that `Scope.upstream` found, in the order in which they run. */
export const inOrder = ({ graph }: Scope, nodes: ReadonlySet<Node>): Node[] =>
  graph.nodes.filter((node) => nodes.has(node));
