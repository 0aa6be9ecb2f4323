// Nodes ahead of a convolution that a change to its window or weights makes needless.
import { attribute, isStandard } from '../../onnx/ir';
import type { Scope } from '../../onnx/scope';
import { isUsual } from '../analysis/window';
import type { BlockedGraph } from './blocked-graph';
import { type Layer, newWeights, numbersIn } from './layer';

export interface Reading {
  input: string;
  layer: Layer;
}

/** TensorFlow's exports pad with a node of their own. */
function absorbPad(scope: Scope, { input, layer }: Reading): Reading | undefined {
  const node = scope.producerOfType(input, 'Pad');
  if (!node || node.inputs[3] || (attribute(node, 'mode', 'string') ?? 'constant') !== 'constant')
    return undefined;
  const value = node.inputs[2]
    ? scope.scalar(node.inputs[2])
    : (attribute(node, 'value', 'float') ?? 0);
  const pads = attribute(node, 'pads', 'ints') ?? scope.numbers(node.inputs[1]) ?? [];
  const [start = -1, end = -1] = [pads[2], pads[6]];
  const { padding, endPadding } = layer.window;
  const window = { ...layer.window, padding: padding + start, endPadding: endPadding + end };
  const isSquare = pads.join() === [0, 0, start, start, 0, 0, end, end].join();
  return value === 0 && isSquare && Math.min(start, end) >= 0 && isUsual(window)
    ? { input: node.inputs[0]!, layer: { ...layer, window } }
    : undefined;
}

/** One of each 2 × 2 block's pixels. */
interface Phase {
  source: string;
  /** The row and the column. */
  starts: number[];
}

function readPhase(graph: BlockedGraph, name: string): Phase | undefined {
  const { scope } = graph;
  const slices = new Map<number, { start: number; end: number }>();
  while (slices.size < 2) {
    const node = scope.producerOfType(name, 'Slice');
    const [starts, ends, axes, steps] = [1, 2, 3, 4].map((i) => scope.numbers(node?.inputs[i]));
    if (!node || !starts || !ends || !axes?.length || !steps) return undefined;
    for (const [i, given] of axes.entries()) {
      const [axis, start = -1, end = 0] = [(given + 4) % 4, starts[i], ends[i]];
      if (axis < 2 || slices.has(axis) || steps[i] !== 2 || ![0, 1].includes(start))
        return undefined;
      slices.set(axis, { start, end });
    }
    name = node.inputs[0]!;
  }
  const { sides = [2 ** 30, 2 ** 30] } = graph.extentOf(name);
  const both = [slices.get(2)!, slices.get(3)!];
  const reachesEnds = both.every(({ end }, i) => end >= sides[i]!);
  return reachesEnds ? { source: name, starts: both.map(({ start }) => start) } : undefined;
}

/**
 * A Focus layer stacks the four pixels of each 2 × 2 block as channels. Convolving those is the
 * same as convolving the image with a window and a stride of twice the size.
 */
function absorbFocus(graph: BlockedGraph, { input, layer }: Reading): Reading | undefined {
  const node = graph.scope.producer(input);
  const isStack = isStandard(node, 'Concat') && attribute(node!, 'axis', 'int') === 1;
  if (!isStack || node?.inputs.length !== 4 || layer.groups > 1 || layer.inputs % 4)
    return undefined;
  const phases = node.inputs.flatMap((name) => readPhase(graph, name) ?? []);
  const source = phases[0]?.source ?? '';
  const distinct = new Set(
    phases.flatMap((each) => (each.source === source ? each.starts.join() : [])),
  );
  const { kernelSize: size, stride, padding, endPadding, dilation } = layer.window;
  const window = {
    ...{ kernelSize: 2 * size, stride: 2 * stride, dilation },
    ...{ padding: 2 * padding, endPadding: 2 * endPadding },
  };
  const [stacked, bias] = (distinct.size === 4 && numbersIn(layer)) || [];
  if (!stacked || !bias || dilation > 1 || !isUsual(window)) return undefined;

  const inputs = layer.inputs / 4;
  const spread = new Float32Array(stacked.length);
  stacked.forEach((weight, i) => {
    const [x, y, plane] = [i % size, Math.floor(i / size) % size, Math.floor(i / size ** 2)];
    const [down = 0, across = 0] = phases[Math.floor(plane / inputs) % 4]!.starts;
    const target = Math.floor(plane / layer.inputs) * inputs + (plane % inputs);
    spread[(target * 2 * size + 2 * y + down) * 2 * size + 2 * x + across] = weight;
  });
  const weights = newWeights([layer.outputs, inputs, 2 * size, 2 * size], spread);
  return {
    input: source,
    layer: { ...layer, window, inputs, weights, bias: newWeights([layer.outputs], bias) },
  };
}

export const absorbAhead = (graph: BlockedGraph, reading: Reading): Reading =>
  absorbPad(graph.scope, reading) ?? absorbFocus(graph, reading) ?? reading;
