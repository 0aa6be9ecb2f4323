// The last Convs of an anchor-based YOLO, and stand-ins for what they produce.
import { convChannels, isConvOrShape } from '../convs';
import { attribute, fedInputs, isStandard, type Node } from '../ir';
import type { Bindings } from '../probe/evaluator';
import { expect, type Probe, shapeOnly, variable } from '../probe/probe';
import type { Scope } from '../scope';

export interface Grid {
  height: number;
  width: number;
}

export interface Head {
  conv: Node;
  output: string;
  channels: number;
  /** Present when the graph works for one size only. */
  fixedGrid: Grid | undefined;
}

/** The Convs behind a value, in the order in which it concatenates them. */
export function findHeads(scope: Scope, name: string | undefined): Head[] {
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
      const output = conv.outputs[0]!;
      const reshape = reshapes.get(output);
      const [height = 0, width = 0] = scope.numbers(reshape?.inputs[1])?.slice(3) ?? [];
      const fixedGrid = height > 0 && width > 0 ? { height, width } : undefined;
      return { conv, output, channels: convChannels(scope, output) ?? 0, fixedGrid };
    });
}

/** The batch sizes that the graph's inputs allow: one is enough to try unless the size is open. */
export function batchSizes(scope: Scope): number[] {
  const inputs = fedInputs(scope.graph);
  const dims = inputs[0]?.dims;
  if (dims?.length === 3) return [inputs.length];
  return dims?.[0] === undefined ? [1, 2] : [dims[0]];
}

/** Whether the Conv's input has the height and width of its output. */
function isPointwise(scope: Scope, conv: Node): boolean {
  const kernel = scope.constant(scope.beforeCasts(conv.inputs[1]))?.dims.slice(2) ?? [];
  const strides = attribute(conv, 'strides', 'ints') ?? [];
  const pads = attribute(conv, 'pads', 'ints') ?? [];
  return [...kernel, ...strides].every((n) => n === 1) && pads.every((n) => n === 0);
}

/** Binds each head's output to `logits(level, index)`, and its input to the same grid. */
export function bindHeads(
  scope: Scope,
  heads: readonly Head[],
  batch: number,
  grids: readonly Grid[],
  logits: (level: number, index: number) => number,
): Bindings {
  const bindings = new Map<string | Node, Probe>();
  heads.forEach(({ conv, output, channels }, level) => {
    const { height, width } = grids[level]!;
    expect(channels > 0);
    bindings.set(
      output,
      variable([batch, channels, height, width], (index) => logits(level, index)),
    );
    if (!isPointwise(scope, conv)) return;
    bindings.set(scope.beforeCasts(conv.inputs[0])!, shapeOnly([batch, NaN, height, width]));
    bindings.set(conv.inputs[0]!, shapeOnly([batch, NaN, height, width]));
  });
  return bindings;
}
