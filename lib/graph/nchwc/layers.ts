// Reads standard nodes as what the blocked kernels compute.
import { type Attributes, float, int, text } from '../../onnx/build';
import { attribute, isHalfOrSingle, isOurs, isStandard, type Node } from '../../onnx/ir';
import type { Scope } from '../../onnx/scope';
import type { Flow } from '../analysis/flow';
import { keepsExtent, readWindow, type Window } from '../analysis/window';
import { Audit } from '../symbolic/audit';
import { Evaluator } from '../symbolic/evaluator';
import { attempt, shapeOnly, valuesOf } from '../symbolic/lazy-tensor';
import type { Extent } from './features';

export function extentAfter(window: Window, extent: Extent): Extent {
  if (keepsExtent(window)) return extent;
  const { kernelSize, stride, padding } = window;
  return {
    sides: extent.sides?.map(
      (length) => Math.floor((length + 2 * padding - kernelSize) / stride) + 1,
    ),
  };
}

export function windowAttributes({ kernelSize, stride, padding }: Window): Attributes {
  return { side: int(kernelSize), stride: int(stride), padding: int(padding) };
}

export interface Layer {
  window: Window;
  weights: string;
  bias: string;
  type: number;
  inputs: number;
  outputs: number;
  depthwise: boolean;
}

export function readConv(scope: Scope, node: Node): Layer | undefined {
  if (!isStandard(node, 'Conv')) return undefined;
  const [, weights = '', bias = ''] = node.inputs.map((name) => scope.beforeCasts(name));
  const { type, dims = [] } = scope.constant(weights) ?? {};
  const [outputs = 0, perGroup = 0, ...kernel] = dims;
  const window = readWindow(node, kernel);
  const groups = attribute(node, 'group', 'int') ?? 1;
  const depthwise = groups > 1 && groups === outputs && perGroup === 1;
  if (!window || !isHalfOrSingle(type) || (groups !== 1 && !depthwise)) return undefined;
  if (bias && scope.constant(bias)?.type !== type) return undefined;
  return { window, weights, bias, type, inputs: perGroup * groups, outputs, depthwise };
}

export interface Activation {
  nodes: Node[];
  attributes: Attributes;
}

function gateOf(node: Node | undefined): string | undefined {
  if (isStandard(node, 'Sigmoid')) return 'silu';
  if (node?.op !== 'HardSigmoid') return undefined;
  const [alpha = 0.2, beta = 0.5] = ['alpha', 'beta'].map((name) => attribute(node, name, 'float'));
  return Math.fround(alpha) === Math.fround(1 / 6) && beta === 0.5 ? 'hard_swish' : undefined;
}

/** The activation that is all that reads a value. */
export function readActivation(flow: Flow, name: string): Activation | undefined {
  const nodes = [...flow.readers(name)];
  const [first, second, ...more] = nodes;
  if (!first || more.length > 0 || flow.isReturned(name)) return undefined;
  if (nodes.some((node) => flow.scopeOf(node) !== flow.root)) return undefined;
  const named = (activation: string, slope = 0): Activation => ({
    nodes,
    attributes: { activation: text(activation), slope: float(slope) },
  });
  if (second) {
    const [gate, gateValue = ''] = [gateOf(first), first.outputs[0]];
    const isProduct = isStandard(second, 'Mul') && second.inputs.includes(gateValue);
    return gate && isProduct && flow.isReadOnce(gateValue) ? named(gate) : undefined;
  }
  if (first.op === 'HardSwish') return named('hard_swish');
  if (isStandard(first, 'Relu')) return named('leaky');
  const slope = isStandard(first, 'LeakyRelu') ? (attribute(first, 'alpha', 'float') ?? 0.01) : -1;
  return slope >= 0 && slope <= 1 ? named('leaky', slope) : undefined;
}

/** Exporters give a Resize scales, constant sizes, or sizes that they compute from its input's. */
function doublesSides(scope: Scope, node: Node, position: number, { sides }: Extent): boolean {
  const [scales, sizes] = node.inputs.slice(position);
  const evaluate = (name: string | undefined, dims: number[]): number[] | undefined => {
    const input = shapeOnly([NaN, NaN, ...dims]);
    const names = [node.inputs[0]!, scope.beforeCasts(node.inputs[0])!];
    return attempt(() =>
      valuesOf(
        new Evaluator(new Map(names.map((each) => [each, input])), new Audit()).value(scope, name),
      ),
    );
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
export function doubles(scope: Scope, node: Node, extent: Extent): boolean {
  const isOld = isStandard(node, 'Upsample') || (node.domain === '' && node.inputs.length === 2);
  if (!isStandard(node, 'Upsample', 'Resize') && !isOurs(node, 'Resize')) return false;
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
    doublesSides(scope, node, node.domain === '' && !isOld ? 2 : 1, extent)
  );
}
