// Questions that recognisers ask of a graph.
import type { Size } from '../base/types';
import { beforeQuantisation, convChannels, isConv, isConvOrShape } from '../graph/analysis/convs';
import { isStandard, type Node, type Value } from '../onnx/ir';
import type { Scope } from '../onnx/scope';

/** The node of this type that computes a value, looking through Casts and quantisation. */
export function producer(scope: Scope, name: string | undefined, op: string): Node | undefined {
  return scope.producerOfType(beforeQuantisation(scope, name), op);
}

/** The nodes between the last Convs and the values. */
export function postprocessingOf(scope: Scope, ...names: (string | undefined)[]): Node[] {
  return [...scope.upstream(names, isConvOrShape)];
}

const MOVING =
  `Cast Concat DequantizeLinear Flatten Gather Identity QuantizeLinear Reshape Slice Split
  Squeeze Transpose Unsqueeze`.split(/\s+/);

/** The operators that last computed a value's elements, which have only been moved since. */
export function computedBy(scope: Scope, name: string): string[] {
  const nodes = new Set([scope.producer(name)]);
  for (const node of nodes) {
    if (!node || !isStandard(node, ...MOVING)) continue;
    const data = node.op === 'Concat' ? node.inputs : node.inputs.slice(0, 1);
    for (const input of data) nodes.add(scope.producer(input));
  }
  return [...nodes].flatMap((node) => (!node || isStandard(node, ...MOVING) ? [] : node.op));
}

/** Counts halfbox's kernels too, which have the standard names. */
export function hasOp(nodes: readonly Node[], ...ops: string[]): boolean {
  return nodes.some(({ op }) => ops.includes(op));
}

/** The weights' [outputs, inputs, height, width] of the first layer. */
export function stemShape(scope: Scope): readonly number[] {
  const stem = scope.graph.nodes.find(isConv);
  const weights = stem?.inputs[stem.op === 'QLinearConv' ? 3 : 1];
  return scope.constant(beforeQuantisation(scope, weights))?.dims ?? [];
}

/** YOLOX's stem stacks each 2 × 2 pixels into channels. */
export const hasFocus = (scope: Scope): boolean => stemShape(scope)[1] === 12;

export function hasSilu(scope: Scope): boolean {
  return scope.graph.nodes.some(
    (node) => isStandard(node, 'Mul') && producer(scope, node.inputs[1], 'Sigmoid'),
  );
}

export function soleOutput({ graph }: Scope): Value | undefined {
  return graph.outputs.length === 1 ? graph.outputs[0] : undefined;
}

/** Whether a value may be [batch, proposals, values], as far as its declared shape says. */
export function mayBeRows(value: Value | undefined, values?: number): value is Value {
  const dims = value?.dims ?? [undefined, undefined, undefined];
  return !!value && dims.length === 3 && (values === undefined || (dims[2] ?? values) === values);
}

/** Heads view their channels as [batch, anchors, values, height, width] and then transpose them. */
export function valuesPerAnchor(scope: Scope, transpose: Node | undefined): number | undefined {
  const [features, shape] = producer(scope, transpose?.inputs[0], 'Reshape')?.inputs ?? [];
  const parts = producer(scope, shape, 'Concat')?.inputs.flatMap(
    (part) => scope.numbers(part) ?? NaN,
  );
  const [, anchors = NaN, values = -1] = scope.numbers(shape) ?? parts ?? [];
  const count = values > 0 ? values : (convChannels(scope, features) ?? NaN) / anchors;
  return Number.isInteger(count) && count > 0 ? count : undefined;
}

export function cellCount({ width, height }: Size, stride: number): number {
  return Math.ceil(width / stride) * Math.ceil(height / stride);
}
