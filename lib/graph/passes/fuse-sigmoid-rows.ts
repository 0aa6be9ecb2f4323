// Before: Transpose ▸ Sigmoid ▸ Split or Slices ▸ Concat, as in each level of YOLOv5's head
// After:  a halfbox.SigmoidRows for each part, of which the last also does the Concat's work
//
// The class scores are nearly all of the tensor, and are then moved once instead of four times.
import type { Change } from '../../base/types';
import { Builder, int } from '../../onnx/build';
import {
  attribute,
  DOMAIN,
  isHalfOrSingle,
  isStandard,
  type Model,
  type Node,
} from '../../onnx/ir';
import { type Flow, flowOf } from '../analysis/flow';
import { report } from '../edit/change';

/** Of the last axis. The end may lie past it. */
type Range = [start: number, end: number];

interface Part {
  logits: string;
  range: Range;
}

const MOST_VALUES = 2 ** 30;

const isLastAxis = (axis: number | undefined): boolean => axis === 4 || axis === -1;

/** The range of each output, if the node only cuts the last axis of its first input. */
function rangesOf({ root }: Flow, node: Node): Range[] | undefined {
  const [, first, ends, axes, steps] = node.inputs;
  if (isStandard(node, 'Split') && isLastAxis(attribute(node, 'axis', 'int'))) {
    const sizes = attribute(node, 'split', 'ints') ?? root.numbers(first);
    if (sizes?.length !== node.outputs.length || sizes.some((size) => size < 0)) return undefined;
    let end = 0;
    return sizes.map((size) => [end, (end += size)]);
  }
  const [start = -1, end = -1] = [root.scalar(first), root.scalar(ends)];
  const isPlain = isLastAxis(root.scalar(axes)) && (!steps || root.scalar(steps) === 1);
  return isStandard(node, 'Slice') && isPlain && start >= 0 && end >= start
    ? [[start, end]]
    : undefined;
}

/** What takes the place of each value that is cut from a Sigmoid, if nothing else reads that. */
function partsOf(flow: Flow, sigmoid: Node): [string, Part][] {
  const [[input = ''], [output = '']] = [sigmoid.inputs, sigmoid.outputs];
  const transpose = flow.root.producerOfType(input, 'Transpose');
  if (!transpose || attribute(transpose, 'perm', 'ints')?.join() !== '0,1,3,4,2') return [];
  if (!isHalfOrSingle(flow.type(input)) || flow.isReturned(output)) return [];
  const parts: [string, Part][] = [];
  for (const cut of flow.readers(output)) {
    const ranges = flow.scopeOf(cut) === flow.root && rangesOf(flow, cut);
    if (!ranges || !cut.outputs.every(Boolean)) return [];
    const logits = transpose.inputs[0]!;
    ranges.forEach((range, i) => parts.push([cut.outputs[i]!, { logits, range }]));
  }
  return parts;
}

export function fuseSigmoidRows(model: Model): Change[] {
  const { graph } = model;
  if (!graph.nodes.some((node) => attribute(node, 'perm', 'ints')?.length === 5)) return [];
  const [flow, builder] = [flowOf(model), new Builder(model)];
  const sigmoids = graph.nodes.filter((node) => isStandard(node, 'Sigmoid'));
  const parts = new Map(sigmoids.flatMap((node) => partsOf(flow, node)));
  const add = ({ logits, range }: Part, ahead: string[], output: string): void => {
    const [start = 0, end = 0] = range.map((bound) => Math.min(bound, MOST_VALUES));
    const attributes = { start: int(start), end: int(end) };
    builder.node('SigmoidRows', [logits, ...ahead], [output], attributes, DOMAIN);
  };

  const changed: Node[] = [];
  graph.nodes = graph.nodes.flatMap((node) => {
    const joinsRows = isStandard(node, 'Concat') && isLastAxis(attribute(node, 'axis', 'int'));
    const last = joinsRows ? parts.get(node.inputs.at(-1) ?? '') : undefined;
    if (last) add(last, node.inputs.slice(0, -1), node.outputs[0]!);
    else if (!parts.has(node.outputs[0] ?? '')) return [node];
    else for (const name of node.outputs) add(parts.get(name)!, [], name);
    changed.push(node);
    return builder.take();
  });
  return report('FUSE_SIGMOID_ROWS', 'Fused Sigmoid with the nodes that rearrange it.', changed);
}
