// Evaluates a decoded tensor with every logit of the head set to one value, and watches which of
// them each element reads. That ties a proposal to its grid cell, however the graph is spelled.
import type { Size } from '../../base/types';
import { isStandard, type Node, type Value } from '../../onnx/ir';
import type { Scope } from '../../onnx/scope';
import { convBehind, convChannels } from '../analysis/convs';
import { featureSizes } from '../analysis/feature-sizes';
import { Evaluator } from '../symbolic/evaluator';
import { expect, type LazyTensor, shapeOnly, variable } from '../symbolic/lazy-tensor';
import { STAND_INS } from '../symbolic/stand-ins';

const MAX_HEADS = 32;
const MOVING = 'Transpose Reshape Cast QuantizeLinear DequantizeLinear DynamicQuantizeLinear'.split(
  ' ',
);

/** One of the last convolutions. */
export interface HeadMap {
  channels: number;
  grid: Size;
}

export interface Logit {
  map: HeadMap;
  channel: number;
  x: number;
  y: number;
}

export interface HeadProbe {
  dims: readonly number[];
  maps: HeadMap[];
  /** An element when every logit is `logit`, and the logits that it read. */
  at(index: number, logit: number): { value: number; reads: Logit[] };
}

/** Such a convolution is part of the decoding. */
function averagesDistribution(scope: Scope, conv: Node): boolean {
  let source = scope.producer(conv.inputs[0]);
  for (let steps = 0; steps < 8 && isStandard(source, ...MOVING); steps++)
    source = scope.producer(source?.inputs[0]);
  return !!source?.op.endsWith('Softmax');
}

/** The outputs of the last layers behind a value, and the values that are only measured. */
function findSources(scope: Scope, name: string): { logits: string[]; measured: string[] } {
  const [logits, measured] = [[] as string[], [] as string[]];
  const names = new Set([name]);
  for (const each of names) {
    const [node, conv] = [scope.producer(each), convBehind(scope, each)];
    if (conv && !averagesDistribution(scope, conv)) logits.push(each);
    else if (isStandard(node, 'Shape')) measured.push(node!.inputs[0]!);
    else for (const input of node?.inputs ?? []) names.add(input);
  }
  return { logits, measured: measured.filter((each) => !names.has(each)) };
}

/** Throws a Mismatch if the nodes since the last layers are not all understood. */
export function probeHead(scope: Scope, name: string, image: Value, size: Size): HeadProbe {
  const { logits, measured } = findSources(scope, name);
  expect(logits.length > 0 && logits.length <= MAX_HEADS);
  const sizes = featureSizes(scope, image.name, size);
  const batch = image.dims?.length === 4 ? (image.dims[0] ?? 1) : 1;
  const bindings = new Map<string, LazyTensor>();
  for (const each of measured) {
    const grid = sizes.get(each);
    if (grid) bindings.set(each, shapeOnly([batch, NaN, grid.height, grid.width]));
  }

  let current = { logit: 0, reads: [] as Logit[] };
  const maps = logits.map((each): HeadMap => {
    const [channels, grid] = [convChannels(scope, each), sizes.get(each)];
    expect(channels && grid);
    const map = { channels, grid };
    const { width, height } = grid;
    const at = (index: number): number => {
      const row = Math.floor(index / width);
      const channel = Math.floor(row / height) % channels;
      current.reads.push({ map, channel, x: index % width, y: row % height });
      return current.logit;
    };
    bindings.set(each, variable([batch, channels, height, width], at));
    return map;
  });
  const tensor = new Evaluator(bindings, undefined, STAND_INS).value(scope, name);
  expect(tensor.dims.length === 3 && tensor.dims[0] === batch);
  // The grids are estimates, which a declared shape can disprove.
  const isFixed = image.dims?.slice(-2).every(Boolean);
  const declared = scope.graph.outputs.find((output) => isFixed && output.name === name)?.dims;
  expect(tensor.dims.every((length, axis) => length === (declared?.[axis] ?? length)));
  return {
    dims: tensor.dims,
    maps,
    at(index, logit) {
      current = { logit, reads: [] };
      return { value: tensor.at(index), reads: current.reads };
    },
  };
}
