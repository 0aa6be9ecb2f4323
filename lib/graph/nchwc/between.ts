// Pooling, upsampling, sums and products. They keep each channel in its lane.
import { type Attributes, int } from '../../onnx/build';
import { attribute, type Node } from '../../onnx/ir';
import { isUsual, readWindow, type Window } from '../analysis/window';
import { type BlockedGraph, windowAttributes } from './blocked-graph';
import { doubles } from './doubling';
import { broadcastExtent, doubled, type Extent, extentAfter, onePixel } from './extent';
import {
  type Features,
  holdsBytes,
  inLanesOf,
  quantisationOf,
  segmentsOf,
  shareLanes,
  tensorsOf,
} from './features';
import { ruleFor, ruleIn } from './rule';

/** The output has the input's blocks, with any gaps between their channels. */
function addInLanes(
  graph: BlockedGraph,
  op: string,
  [input, other]: [Features, Features?],
  extent: Extent,
  attributes: Attributes = {},
): Features[] | undefined {
  const quantisation = quantisationOf(input);
  if (holdsBytes(input) && !quantisation) return undefined;
  const tensor = graph.add(op, [...tensorsOf(input), ...(other ? tensorsOf(other) : [])], {
    ...attributes,
    segments: segmentsOf(input),
    ...(other && { other_segments: segmentsOf(other) }),
  });
  return [inLanesOf(input, tensor, extent, quantisation)];
}

function poolWindow(node: Node, { sides }: Extent): Window | undefined {
  const window = readWindow(node, attribute(node, 'kernel_shape', 'ints'), sides);
  if (!window || window.dilation > 1) return undefined;
  // Rounding the output's size up is one more pixel of padding at the end.
  const roundsUp = !!attribute(node, 'ceil_mode', 'int') && window.stride === 2;
  const padded = { ...window, endPadding: window.endPadding + +roundsUp };
  const countsPadding =
    attribute(node, 'count_include_pad', 'int') && padded.padding + padded.endPadding > 0;
  const isAutomatic = (attribute(node, 'auto_pad', 'string') ?? 'NOTSET') !== 'NOTSET';
  return isUsual(padded) && !countsPadding && !(roundsUp && isAutomatic) ? padded : undefined;
}

export const pool = ruleIn(['MaxPool', 'AveragePool'], (graph, node, input) => {
  const fits = node.outputs.length === 1 && (node.op === 'MaxPool' || !holdsBytes(input));
  const window = fits ? poolWindow(node, input.extent) : undefined;
  return (
    window &&
    addInLanes(graph, 'BlockedPool', [input], extentAfter(window, input.extent), {
      ...windowAttributes(window),
      average: int(+(node.op === 'AveragePool')),
    })
  );
});

export const mean = ruleFor(['GlobalAveragePool', 'ReduceMean'], (graph, node, input) => {
  const axes = graph.scope.axes(node)?.map((axis) => (axis + 4) % 4);
  const isGlobal =
    node.op === 'GlobalAveragePool' ||
    (axes?.sort().join() === '2,3' && attribute(node, 'keepdims', 'int') !== 0);
  return isGlobal ? addInLanes(graph, 'BlockedMean', [input], onePixel(input.extent)) : undefined;
});

export const double = ruleIn(['Resize', 'Upsample'], (graph, node, input) =>
  doubles(graph, node, input.extent)
    ? addInLanes(graph, 'BlockedDouble', [input], doubled(input.extent))
    : undefined,
);

export const combine = ruleFor(['Add', 'Mul'], (graph, node, input) => {
  const other = graph.features.get(node.inputs[1]);
  if (!other || node.attributes.size > 0 || !shareLanes(input, other)) return undefined;
  const extent = broadcastExtent(input.extent, other.extent, node.outputs[0] ?? '');
  const multiply = int(+(node.op === 'Mul'));
  return addInLanes(graph, 'BlockedCombine', [input, other], extent, { multiply });
});
