// The two operators with which a head turns a distribution into its mean. Both are smooth.
import { attribute, elementCount } from '../../onnx/ir';
import { expect, type LazyTensor, resolveAxis, valuesOf } from './lazy-tensor';
import type { Operator } from './movement';

const MAX_BINS = 64;

const softmax: Operator = (node, input) => {
  const axis = resolveAxis(attribute(node, 'axis', 'int') ?? -1, input.dims.length);
  const [bins, step] = [input.dims[axis]!, elementCount(input.dims.slice(axis + 1))];
  expect(bins <= MAX_BINS);
  // A mean asks for one distribution's values in a row.
  const held = { first: -1, weights: new Float64Array(bins), total: 0 };
  const at = (index: number): number => {
    const bin = Math.floor(index / step) % bins;
    const first = index - bin * step;
    if (held.first !== first) {
      held.first = -1;
      held.total = 0;
      for (let i = 0; i < bins; i++)
        held.total += held.weights[i] = Math.exp(input.at(first + i * step));
      held.first = first;
    }
    return held.weights[bin]! / held.total;
  };
  return { ...input, cost: input.cost + 1, at };
};

/** Only a 1 × 1 Conv to one channel, with no bias. */
const conv: Operator = (node, input, given, bias): LazyTensor => {
  const [batch = 0, bins = 0, ...grid] = input.dims;
  const settings = ['strides', 'pads'].map((name) =>
    Math.max(0, ...(attribute(node, name, 'ints') ?? []).slice(0, 4)),
  );
  expect(
    !bias &&
      bins <= MAX_BINS &&
      given?.dims.join() === `1,${bins},1,1` &&
      settings[0]! <= 1 &&
      settings[1] === 0,
  );
  const [weights, cells] = [valuesOf(given), elementCount(grid)];
  const known = new Map<number, number>();
  const at = (index: number): number => {
    const first = Math.floor(index / cells) * bins * cells + (index % cells);
    if (!known.has(index)) {
      if (known.size >= 64) known.clear();
      known.set(
        index,
        weights.reduce((sum, weight, bin) => sum + weight * input.at(first + bin * cells), 0),
      );
    }
    return known.get(index)!;
  };
  return { ...input, dims: [batch, 1, ...grid], cost: input.cost + bins, at };
};

export const DISTRIBUTION: Record<string, Operator> = { Softmax: softmax, Conv: conv };
