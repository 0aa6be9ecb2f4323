// Before: QLinearMul(a, b), or a Reshape of quantised values
// After:  QuantizeLinear(Mul(DequantizeLinear(a), DequantizeLinear(b))), and likewise
//
// In this form each rounding is a node of its own. The runtime fuses those that stay.
import type { Builder } from '../../onnx/build';
import { isStandard, type Node } from '../../onnx/ir';
import type { Scope } from '../../onnx/scope';
import { REARRANGING } from '../analysis/coarse-rounding';
import { isQuantise } from '../analysis/convs';

/** A value's name, its scale and its zero point. */
type Quantised = string[];

/** How many operands come ahead of the result's scale and zero point. */
const OPERANDS = new Map([
  ['QLinearSigmoid', 1],
  ['QLinearSoftmax', 1],
  ['QLinearAdd', 2],
  ['QLinearMul', 2],
]);

const inThrees = (names: string[]): Quantised[] =>
  names.flatMap((_, i) => (i % 3 === 0 ? [names.slice(i, i + 3)] : []));

function readFused({ op, inputs }: Node): { operands: Quantised[]; result: string[] } | undefined {
  if (op === 'QLinearConcat')
    return { operands: inThrees(inputs.slice(2)), result: inputs.slice(0, 2) };
  const end = 3 * (OPERANDS.get(op) ?? 0);
  return end ? { operands: inThrees(inputs.slice(0, end)), result: inputs.slice(end) } : undefined;
}

export const isFusedQuantised = (node: Node): boolean => !!readFused(node);

/** Gives the graph's nodes with the chosen ones expanded. It changes none of the nodes. */
export function expandQuantised(scope: Scope, chosen: ReadonlySet<Node>, builder: Builder): Node[] {
  const parameters = new Map<string | undefined, string[]>();
  const dequantise = (value: Quantised): string => builder.value('DequantizeLinear', value);

  function inFloats(node: Node, op: string, inputs: string[], result: string[]): Node[] {
    // QLinearSoftmax repeats the model's opset.
    const attributes = [...node.attributes].filter(([name]) => name !== 'opset');
    const floats = node.outputs.map((name) => builder.name(name));
    builder.node(op, inputs, floats, Object.fromEntries(attributes));
    node.outputs.forEach((name, i) => {
      const rounding = builder.node('QuantizeLinear', [floats[i]!, ...result], [name]);
      if (i === 0 && node.name) rounding.name = node.name;
      parameters.set(name, result);
    });
    return builder.take();
  }

  return scope.graph.nodes.flatMap((node) => {
    if (!chosen.has(node)) return [node];
    const [first = '', ...rest] = node.inputs;
    if (isQuantise(node) && node.domain === '' && scope.scalar(rest[0]) !== undefined)
      parameters.set(node.outputs[0], rest);
    const fused = readFused(node);
    if (fused) {
      const op = node.op.replace('QLinear', '');
      return inFloats(node, op, fused.operands.map(dequantise), fused.result);
    }
    const inherited = parameters.get(first);
    if (inherited && isStandard(node, 'Pad') && rest[1]) {
      const padded = node.inputs.map((name, i) =>
        i === 0 || i === 2 ? dequantise([name, ...inherited]) : name,
      );
      return inFloats(node, 'Pad', padded, inherited);
    }
    if (!inherited || !isStandard(node, ...REARRANGING)) return [node];
    return inFloats(node, node.op, [dequantise([first, ...inherited]), ...rest], inherited);
  });
}
