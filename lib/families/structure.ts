// Questions that recognisers ask of a graph.
import { isStandard, type Node, type Value } from '../graph/ir';
import type { Scope } from '../graph/scope';
import { isConvOrShape } from '../graph/yolort/heads';
import type { Size } from '../types';

/** The node of this type that computes a value, looking through Casts and quantisation. */
export function producer(scope: Scope, name: string | undefined, op: string): Node | undefined {
  let node = scope.producer(scope.beforeCasts(name));
  while (isStandard(node, 'QuantizeLinear', 'DequantizeLinear')) {
    node = scope.producer(scope.beforeCasts(node?.inputs[0]));
  }
  return isStandard(node, op) ? node : undefined;
}

/** The nodes between the last Convs and the values. */
export function tailOf(scope: Scope, ...names: (string | undefined)[]): Node[] {
  return [...scope.upstream(names, isConvOrShape)];
}

/** Counts halfbox's kernels too, which have the standard names. */
export function hasOp(nodes: readonly Node[], ...ops: string[]): boolean {
  return nodes.some(({ op }) => ops.includes(op));
}

export function soleOutput({ graph }: Scope): Value | undefined {
  return graph.outputs.length === 1 ? graph.outputs[0] : undefined;
}

/** Whether a value may be [batch, proposals, values], as far as its declared shape says. */
export function mayBeRows(value: Value | undefined, values?: number): value is Value {
  const dims = value?.dims ?? [undefined, undefined, undefined];
  return !!value && dims.length === 3 && (values === undefined || (dims[2] ?? values) === values);
}

export function cellCount({ width, height }: Size, stride: number): number {
  return Math.ceil(width / stride) * Math.ceil(height / stride);
}
