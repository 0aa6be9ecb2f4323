import { attribute, isStandard, type Node } from '../../onnx/ir';
import { Audit } from '../symbolic/audit';
import { Evaluator } from '../symbolic/evaluator';
import { attempt, shapeOnly, valuesOf } from '../symbolic/lazy-tensor';
import type { BlockedGraph } from './blocked-graph';
import type { Extent } from './extent';

/** Exporters give a Resize scales, constant sizes, or sizes that they compute from other shapes. */
function doublesSides(
  graph: BlockedGraph,
  node: Node,
  position: number,
  { sides }: Extent,
): boolean {
  const { scope } = graph;
  const [scales, sizes] = node.inputs.slice(position);
  const evaluate = (name: string | undefined, dims: readonly number[]): number[] | undefined => {
    const input = shapeOnly([NaN, NaN, ...dims]);
    const names = [node.inputs[0]!, scope.beforeCasts(node.inputs[0])!];
    const shapes = new Map([
      ...(sides ? graph.shapes() : []),
      ...names.map((each) => [each, input] as const),
    ]);
    return attempt(() => valuesOf(new Evaluator(shapes, new Audit()).value(scope, name)));
  };
  if (!sizes)
    return (attribute(node, 'scales', 'floats') ?? evaluate(scales, []))?.join() === '1,1,2,2';
  return (
    sides
      ? [sides]
      : [
          [3, 1000],
          [77, 4],
        ]
  ).every(
    (dims) => evaluate(sizes, dims)?.slice(2).join() === dims.map((length) => 2 * length).join(),
  );
}

/** Whether a node repeats every pixel twice along both axes. */
export function doubles(graph: BlockedGraph, node: Node, extent: Extent): boolean {
  const isOld = isStandard(node, 'Upsample') || (node.domain === '' && node.inputs.length === 2);
  const coordinates = attribute(node, 'coordinate_transformation_mode', 'string') ?? 'half_pixel';
  const rounding = attribute(node, 'nearest_mode', 'string') ?? 'round_prefer_floor';
  const repeats =
    coordinates === 'asymmetric'
      ? rounding.startsWith('floor') || rounding === 'round_prefer_floor'
      : coordinates === 'half_pixel' && rounding.startsWith('round');
  const isNearest = (attribute(node, 'mode', 'string') ?? 'nearest') === 'nearest';
  return (
    isNearest &&
    !node.attributes.has('axes') &&
    (isOld || repeats) &&
    doublesSides(graph, node, node.domain === '' && !isOld ? 2 : 1, extent)
  );
}
