// The last Convs of an anchor-based YOLO, and placeholders for what they produce.
import { fedInputs, isStandard, type Node } from '../../onnx/ir';
import type { Scope } from '../../onnx/scope';
import { convChannels, isConvOrShape } from '../analysis/convs';
import { keepsExtent, readWindow } from '../analysis/window';
import type { Bindings } from '../symbolic/evaluator';
import { expect, type LazyTensor, shapeOnly, variable } from '../symbolic/lazy-tensor';

export interface Grid {
  height: number;
  width: number;
}

export interface HeadConv {
  conv: Node;
  output: string;
  channels: number;
  /** Present when the graph works for one size only. */
  fixedGrid: Grid | undefined;
}

/** A quantised layer's result is what comes out of its rounding. `nodes` are those that follow it. */
export function resultOf(conv: Node, nodes: readonly Node[]): string {
  const after = (op: string, name: string | undefined): string | undefined =>
    nodes.find((node) => isStandard(node, op) && node.inputs[0] === name)?.outputs[0];
  const [output = ''] = conv.outputs;
  const rounded = after('QuantizeLinear', output);
  return (rounded && after('DequantizeLinear', rounded)) ?? output;
}

/** The Convs behind a value, in the order in which it concatenates them. */
export function findHeads(scope: Scope, name: string | undefined): HeadConv[] {
  const nodes = [...scope.upstream([name], isConvOrShape)];
  const reshapes = new Map(
    nodes
      .filter((node) => isStandard(node, 'Reshape'))
      .map((node) => [scope.beforeCasts(node.inputs[0]), node] as const)
      .reverse(),
  );
  return nodes
    .filter((node) => isStandard(node, 'Conv'))
    .map((conv) => {
      const output = resultOf(conv, nodes);
      const reshape = reshapes.get(output);
      const [height = 0, width = 0] = scope.numbers(reshape?.inputs[1])?.slice(3) ?? [];
      const fixedGrid = height > 0 && width > 0 ? { height, width } : undefined;
      return { conv, output, channels: convChannels(scope, output) ?? 0, fixedGrid };
    });
}

/** The batch sizes that the graph's inputs allow: one is enough to try unless the size is dynamic. */
export function batchSizes(scope: Scope): number[] {
  const inputs = fedInputs(scope.graph);
  const dims = inputs[0]?.dims;
  if (dims?.length === 3) return [inputs.length];
  return dims?.[0] === undefined ? [1, 2] : [dims[0]];
}

/** The input of a node that keeps the height and the width. */
function sameSizeInput(scope: Scope, node: Node | undefined): string | undefined {
  const [input, second] = node?.inputs ?? [];
  if (node && isStandard(node, 'Conv')) {
    const window = readWindow(node, scope.constant(scope.beforeCasts(second))?.dims.slice(2));
    return window && keepsExtent(window) ? input : undefined;
  }
  const isGated =
    isStandard(node, 'Mul') &&
    scope.producer(second)?.op.endsWith('Sigmoid') &&
    scope.producer(second)?.inputs[0] === input;
  return isGated || isStandard(node, 'Cast', 'Identity', 'Relu', 'LeakyRelu', 'HardSwish')
    ? input
    : undefined;
}

/** Binds each head's output to `logits(level, index)`, and the features before it to the same grid. */
export function bindHeads(
  scope: Scope,
  heads: readonly HeadConv[],
  batch: number,
  grids: readonly Grid[],
  logits: (level: number, index: number) => number,
): Bindings {
  const bindings = new Map<string | Node, LazyTensor>();
  heads.forEach(({ conv, output, channels }, level) => {
    const { height, width } = grids[level]!;
    expect(channels > 0);
    bindings.set(
      output,
      variable([batch, channels, height, width], (index) => logits(level, index)),
    );
    let name = sameSizeInput(scope, conv);
    for (let steps = 0; name && steps < 32; steps++) {
      if (!bindings.has(name)) bindings.set(name, shapeOnly([batch, NaN, height, width]));
      name = sameSizeInput(scope, scope.producer(name));
    }
  });
  return bindings;
}
