// Nodes that stay outside the blocked layout, but can read from it.
import { floats, ints } from '../../onnx/build';
import { isDetect, readDetect } from '../../onnx/detect-node';
import { attribute, DataType, DOMAIN, isStandard, type Node } from '../../onnx/ir';
import { type BlockedGraph, dimsOf } from './blocked-graph';
import { type Features, tensorsOf } from './features';

/** Nothing is then converted for its shape alone. */
function readShape({ builder, features, bytes }: BlockedGraph, node: Node): boolean {
  const input = bytes.get(node.inputs[0]) ?? features.get(node.inputs[0]);
  if (!input || !isStandard(node, 'Shape') || node.attributes.size > 0) return false;
  const integers = (values: number[]): string => builder.constant(DataType.int64, [4], values);
  const dims = dimsOf(input);
  const known = integers(dims.map((length) => length ?? 0));
  if (!dims.includes(undefined)) return !!builder.node('Identity', [known], node.outputs);
  const blocked = builder.value('Shape', tensorsOf(input).slice(0, 1));
  const lengths = builder.value('Gather', [blocked, integers([0, 1, 2, 3])]);
  const open = builder.value('Mul', [lengths, integers(dims.map((n) => +(n === undefined)))]);
  return !!builder.node('Add', [open, known], node.outputs);
}

/** Only the cells that may pass the threshold are then converted, or dequantised. */
function readHeads(graph: BlockedGraph, node: Node): boolean {
  const layout = attribute(node, 'layout', 'string') ?? '';
  if (!isDetect(node) || !['anchors', 'distances'].includes(layout)) return false;
  const { heads } = readDetect(node);
  const isOneTensor = (each: Features | undefined): each is Features =>
    each?.segments.length === 1 && each.segments[0]!.firstBlock === 0;
  const found = [graph.bytes, graph.features]
    .map((held) => heads.map((name) => held.get(name)))
    .find((all) => all.every(isOneTensor));
  const segments = found?.flatMap((each) => each.segments);
  if (!segments) return false;
  const steps = segments.flatMap(({ quantisation }) => quantisation ?? []);
  const inputs = [...node.inputs.slice(0, -heads.length), ...segments.map(({ tensor }) => tensor)];
  const attributes = {
    ...Object.fromEntries(node.attributes),
    channels: ints(segments.map(({ channels }) => channels)),
    ...(steps.length > 0 && {
      scales: floats(steps.map(({ scale }) => scale)),
      zeros: ints(steps.map(({ zero }) => zero)),
    }),
  };
  return !!graph.builder.node('BlockedDetect', inputs, node.outputs, attributes, DOMAIN);
}

/** Adds what stands for the node, and says whether it did. */
export const readsBlocks = (graph: BlockedGraph, node: Node): boolean =>
  readShape(graph, node) || readHeads(graph, node);
