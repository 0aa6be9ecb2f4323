// Convolutions, in their plain and quantised forms.
import { isStandard, type Node } from '../../onnx/ir';
import type { Scope } from '../../onnx/scope';

export const isConv = (node: Node | undefined): boolean =>
  isStandard(node, 'Conv', 'QLinearConv', 'ConvInteger') || node?.op === 'FusedConv';

/** A dynamically quantised Conv's scale comes from its input, by a way around the Conv. */
export const isConvOrShape = (node: Node): boolean =>
  isConv(node) || isStandard(node, 'Shape', 'DynamicQuantizeLinear');

/** A two-stage detector's last layers are linear. */
export const endsPostprocessing = (node: Node): boolean =>
  isConvOrShape(node) || isStandard(node, 'Gemm');

/** The runtime has twins of these two in its own domain, for 16 bits at older opsets. */
export const isQuantise = (node: Node | undefined): boolean => node?.op === 'QuantizeLinear';
export const isDequantise = (node: Node | undefined): boolean => node?.op === 'DequantizeLinear';

/** Follows a value back through Casts and quantisation. */
export function beforeQuantisation(scope: Scope, name: string | undefined): string | undefined {
  for (let steps = 0; steps < 8; steps++) {
    const node = scope.producer(scope.beforeCasts(name));
    if (!isQuantise(node) && !isDequantise(node)) break;
    name = node?.inputs[0];
  }
  return scope.beforeCasts(name);
}

/** The convolution that computes a value. */
export function convBehind(scope: Scope, name: string | undefined): Node | undefined {
  const node = scope.producer(beforeQuantisation(scope, name));
  if (isConv(node)) return node;
  // Dynamic quantisation writes Add(Mul(Cast(ConvInteger), scale), bias).
  const source = ['Add', 'Mul', 'Cast'].reduce(
    (value, op) => scope.producerOfType(value, op)?.inputs[0] ?? value,
    node?.outputs[0],
  );
  return scope.producerOfType(source, 'ConvInteger');
}

/** The channels of a value, or nothing if it does not come from a convolution. */
export function convChannels(scope: Scope, name: string | undefined): number | undefined {
  const conv = convBehind(scope, name);
  const weights = conv?.inputs[conv.op === 'QLinearConv' ? 3 : 1];
  return scope.constant(beforeQuantisation(scope, weights))?.dims[0];
}
