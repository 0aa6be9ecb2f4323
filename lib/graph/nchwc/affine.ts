// Nodes that scale and shift each channel by constants, which a convolution's weights can absorb.
import { attribute, isStandard, type Node } from '../../onnx/ir';
import { attempt } from '../symbolic/lazy-tensor';
import type { BlockedGraph } from './blocked-graph';
import type { Affine } from './layer';

const ARITHMETIC = new Map<string, (constant: number, comesFirst: boolean) => Affine[number]>([
  ['Add', (constant) => ({ scale: 1, shift: constant })],
  ['Mul', (constant) => ({ scale: constant, shift: 0 })],
  ['Div', (constant, comesFirst) => ({ scale: comesFirst ? NaN : 1 / constant, shift: 0 })],
  [
    'Sub',
    (constant, comesFirst) =>
      comesFirst ? { scale: -1, shift: constant } : { scale: 1, shift: -constant },
  ],
]);

/** `axis` counts from the end. Every other axis must have one value. */
function byChannel(
  graph: BlockedGraph,
  name: string | undefined,
  channels: number,
  axis: number,
): number[] | undefined {
  const tensor = graph.constant(name);
  if (!tensor || tensor.dims.length > 4) return undefined;
  const { dims } = tensor;
  const fits = dims.every((n, i) => n === 1 || (n === channels && i === dims.length + axis));
  const step = dims.at(axis) === channels ? 1 : 0;
  return fits
    ? attempt(() => Array.from({ length: channels }, (_, c) => tensor.at(c * step)))
    : undefined;
}

function ofNormalisation(graph: BlockedGraph, node: Node, channels: number): Affine | undefined {
  const [scales, shifts, means, variances] = [1, 2, 3, 4].map((i) =>
    graph.constant(node.inputs[i])?.dims.join() === `${channels}`
      ? byChannel(graph, node.inputs[i], channels, -1)
      : undefined,
  );
  const isTraining = node.outputs.length > 1 || attribute(node, 'training_mode', 'int');
  if (!scales || !shifts || !means || !variances || isTraining) return undefined;
  const epsilon = attribute(node, 'epsilon', 'float') ?? 1e-5;
  return scales.map((given, c) => {
    const scale = given / Math.sqrt(variances[c]! + epsilon);
    return { scale, shift: shifts[c]! - means[c]! * scale };
  });
}

function ofArithmetic(
  graph: BlockedGraph,
  node: Node,
  input: string,
  channels: number,
): Affine | undefined {
  // Before opset 7 an attribute says how the operands line up.
  const line = node.domain === '' && node.attributes.size === 0 && ARITHMETIC.get(node.op);
  if (!line) return undefined;
  const comesFirst = node.inputs[0] !== input;
  const constants = byChannel(graph, node.inputs[comesFirst ? 0 : 1], channels, -3);
  return constants?.map((constant) => line(constant, comesFirst));
}

/** What a node does to `input`, if that is affine. */
export function readAffine(
  graph: BlockedGraph,
  node: Node,
  input: string,
  channels: number,
): Affine | undefined {
  const affine = isStandard(node, 'BatchNormalization')
    ? ofNormalisation(graph, node, channels)
    : ofArithmetic(graph, node, input, channels);
  const isFinite = affine?.every(({ scale, shift }) => Number.isFinite(Math.fround(scale + shift)));
  return isFinite ? affine : undefined;
}
