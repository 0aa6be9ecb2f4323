// What each column of a graph's outputs holds, found by following the indices that its NMS selects.
import { resultsBehind } from '../../onnx/control-flow';
import { attribute, isStandard, type Node, valuesRead } from '../../onnx/ir';
import type { Scope } from '../../onnx/scope';
import { holdsSameBoxes, isBestClass, unshiftedBoxes } from './nms-operands';
import { WIDEST_ROW } from './selection-controls';
import {
  before,
  beforeRearranging,
  GATHERS,
  RESHAPES,
  slicedRanges,
  splitSizes,
} from './value-sources';

export type Column =
  | { role: 'image' | 'index' | 'score' | 'filler' }
  /** Without a source, it is the class that NMS itself gives. */
  | { role: 'class'; source?: string; offset: number }
  /** `edge` is its column in the source, which it has since been multiplied by `factor` from. */
  | { role: 'box'; source: string; edge: number; factor: number };

const FILLER: Column = { role: 'filler' };
const KEEP_COLUMNS = [...RESHAPES, 'Tile', 'Expand', 'Pad', 'Compress'];

/** The columns of a tensor from before NMS, if it holds what NMS chose among. */
function candidateColumns(
  scope: Scope,
  nms: Node,
  source: string,
  depth = 0,
): Column[] | undefined {
  const origin = beforeRearranging(scope, source);
  if (origin === beforeRearranging(scope, nms.inputs[1])) return [{ role: 'score' }];
  if (isBestClass(scope, origin)) return [{ role: 'class', source: origin, offset: 0 }];
  if (holdsSameBoxes(scope, origin, unshiftedBoxes(scope, nms).boxes))
    return [0, 1, 2, 3].map((edge) => ({ role: 'box', source: origin, edge, factor: 1 }));
  const joined = depth === 0 ? scope.producerOfType(origin, 'Concat')?.inputs : undefined;
  const parts = joined?.map((name) => candidateColumns(scope, nms, name, 1));
  return parts?.every((part) => !!part) ? parts.flat() : undefined;
}

function sliced(scope: Scope, node: Node, columns: Column[]): Column[] | undefined {
  const ranges = slicedRanges(scope, node);
  if (!ranges) return columns.length === 1 ? columns : undefined;
  const across = ranges.filter(({ axis, start, end }) => axis && (start || end <= WIDEST_ROW));
  return across.reduce((left, { start, end }) => left.slice(start, end), columns);
}

function gathered(scope: Scope, node: Node, columns: Column[]): Column[] | undefined {
  const picks = attribute(node, 'axis', 'int') ? scope.numbers(node.inputs[1]) : undefined;
  const picked = picks?.map((index) => columns.at(index)) ?? columns;
  return picked.every((column) => !!column) ? picked : undefined;
}

function split(scope: Scope, node: Node, columns: Column[], output: number): Column[] {
  if (!attribute(node, 'axis', 'int')) return columns;
  const sizes =
    splitSizes(scope, node) ?? node.outputs.map(() => columns.length / node.outputs.length);
  const start = sizes.slice(0, output).reduce((sum, size) => sum + size, 0);
  return columns.slice(start, start + sizes[output]!);
}

/** Boxes may be scaled or clipped, and class ids may be moved. */
function computed(scope: Scope, node: Node, columns: Column[]): Column[] | undefined {
  const operands = scope.numbers(node.inputs[1]);
  const results = columns.map((column, i): Column | undefined => {
    const operand = operands?.[i % operands.length];
    if (column.role === 'box' && isStandard(node, 'Clip', 'Relu')) return column;
    if (operand === undefined) return undefined;
    if (column.role === 'class' && isStandard(node, 'Add'))
      return { ...column, offset: column.offset + operand };
    if (column.role !== 'box') return undefined;
    if (isStandard(node, 'Min', 'Max')) return column;
    if (!isStandard(node, 'Mul', 'Div')) return undefined;
    return { ...column, factor: column.factor * (node.op === 'Mul' ? operand : 1 / operand) };
  });
  return results.every((column) => !!column) ? results : undefined;
}

/** PyTorch squeezes an axis of unknown length with an If, whose branches reshape one value. */
function reshapedByBranches(scope: Scope, node: Node, output: number): string {
  const [first = '', second] = resultsBehind(node, output).map(([branch, { name }]) =>
    before(scope.child(branch), name, RESHAPES),
  );
  return first === second ? first : '';
}

/** Every value that depends on what NMS selects is a key. Its columns are undefined if unknown. */
export function traceColumns(scope: Scope, nms: Node): Map<string, Column[] | undefined> {
  const traced = new Map<string, Column[] | undefined>();
  traced.set(nms.outputs[0]!, [{ role: 'image' }, { role: 'class', offset: 0 }, { role: 'index' }]);

  function joined(node: Node): Column[] | undefined {
    const [first = '', ...rest] = node.inputs;
    if (!rest.some((name) => traced.has(name))) return traced.get(first);
    const parts = node.inputs.map((name) => (traced.has(name) ? traced.get(name) : [FILLER]));
    const isAcross = attribute(node, 'axis', 'int') !== 0;
    return isAcross && parts.every((part) => !!part) ? parts.flat() : undefined;
  }

  function columnsOf(node: Node, output: number): Column[] | undefined {
    const [first = '', second = '', third = ''] = node.inputs;
    if (isStandard(node, 'If')) return traced.get(reshapedByBranches(scope, node, output));
    if (isStandard(node, 'Concat')) return joined(node);
    if (isStandard(node, 'Where')) return traced.has(third) ? undefined : traced.get(second);
    if (isStandard(node, 'ScatterND')) return traced.has(first) ? undefined : traced.get(third);
    if (isStandard(node, ...GATHERS) && !traced.has(first))
      return candidateColumns(scope, nms, first);
    const columns = traced.get(first);
    if (!columns || isStandard(node, ...KEEP_COLUMNS)) return columns;
    if (isStandard(node, ...GATHERS)) return gathered(scope, node, columns);
    if (isStandard(node, 'Slice')) return sliced(scope, node, columns);
    if (isStandard(node, 'Split')) return split(scope, node, columns, output);
    if (isStandard(node, 'Transpose', 'TopK'))
      return columns.length === 1 && output === 0 ? columns : undefined;
    return computed(scope, node, columns);
  }

  for (const node of scope.graph.nodes) {
    if (isStandard(node, 'Shape', 'Size') || !valuesRead(node).some((name) => traced.has(name)))
      continue;
    node.outputs.forEach((name, output) => {
      const columns = columnsOf(node, output);
      traced.set(name, columns && columns.length <= WIDEST_ROW ? columns : undefined);
    });
  }
  return traced;
}
