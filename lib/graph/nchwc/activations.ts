// The activations that a convolution can apply before it stores its sums.
import { type Attributes, float, text } from '../../onnx/build';
import { attribute, isOurs, isStandard, type Node } from '../../onnx/ir';
import type { Scope } from '../../onnx/scope';
import type { BlockedGraph } from './blocked-graph';

export interface Activation {
  nodes: Node[];
  attributes: Attributes;
}

type Formula = [name: string, alpha?: number, beta?: number];

const LARGEST_FLOAT = 3.4028234663852886e38;

/** The same gate, where its input is multiplied by it. */
const GATED = new Map([
  ['sigmoid', 'silu'],
  ['hard_sigmoid', 'hard_swish'],
]);

function clipOf(scope: Scope, node: Node): Formula | undefined {
  const bound = (name: string, input: string | undefined, usual: number): number =>
    input ? (scope.scalar(input) ?? NaN) : (attribute(node, name, 'float') ?? usual);
  const lowest = bound('min', node.inputs[1], -LARGEST_FLOAT);
  const highest = bound('max', node.inputs[2], LARGEST_FLOAT);
  return lowest <= highest ? ['clip', lowest, highest] : undefined;
}

function formulaOf(scope: Scope, node: Node): Formula | undefined {
  const is = (op: string): boolean => isStandard(node, op) || isOurs(node, op);
  const number = (name: string, usual: number): number => attribute(node, name, 'float') ?? usual;
  if (is('Relu')) return ['relu'];
  if (is('Sigmoid')) return ['sigmoid'];
  if (is('Swish') && number('alpha', 1) === 1) return ['silu'];
  if (is('HardSigmoid')) return ['hard_sigmoid', number('alpha', 0.2), number('beta', 0.5)];
  if (is('HardSwish')) return ['hard_swish', 1 / 6, 0.5];
  if (is('Clip')) return clipOf(scope, node);
  const slope = is('LeakyRelu') ? number('alpha', 0.01) : NaN;
  return slope >= 0 && slope <= 1 ? ['leaky', slope] : undefined;
}

/** The activation that starts with a node. A gate comes with the product that it makes. */
export function activationAt(graph: BlockedGraph, node: Node | undefined): Activation | undefined {
  const formula = node && formulaOf(graph.scope, node);
  if (!node || !formula) return undefined;
  const [name, alpha = 0, beta = 0] = formula;
  const product = graph.soleReader(node.outputs[0]);
  const isGated =
    GATED.has(name) && isStandard(product, 'Mul') && product!.inputs.includes(node.inputs[0]!);
  return {
    nodes: isGated ? [node, product!] : [node],
    attributes: {
      activation: text(isGated ? GATED.get(name)! : name),
      alpha: float(alpha),
      beta: float(beta),
    },
  };
}

/** The activation that is all that reads a value. */
export function activationOf(graph: BlockedGraph, name: string): Activation | undefined {
  const readers = graph.readers(name);
  const found = readers[0]?.inputs[0] === name ? activationAt(graph, readers[0]) : undefined;
  return found?.nodes.length === readers.length &&
    readers.every((node) => found.nodes.includes(node))
    ? found
    : undefined;
}
