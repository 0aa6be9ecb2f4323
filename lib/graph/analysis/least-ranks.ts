import { isStandard } from '../../onnx/ir';
import type { Flow } from './flow';

const OWN_RANKS = new Map([
  ...['Gemm', 'Flatten', 'BatchNormalization'].map((op) => [op, 2] as const),
  ...['Conv', 'ConvTranspose', 'MaxPool', 'AveragePool'].map((op) => [op, 3] as const),
]);
const KEEP_RANK = `Add Sub Mul Div Relu Clip Sigmoid HardSigmoid HardSwish Cast Identity Concat
  Transpose BatchNormalization GlobalAveragePool Conv ConvTranspose MaxPool`.split(/\s+/);

/** How many axes each value has at least, as far as that is plain without shape inference. */
export function leastRanks(flow: Flow): Map<string, number> {
  const ranks = new Map(flow.root.graph.inputs.map(({ name, dims }) => [name, dims?.length ?? 0]));
  for (const node of flow.nodes) {
    const scope = flow.scopeOf(node);
    const sources = isStandard(node, ...KEEP_RANK) ? node.inputs : [];
    const rank = sources.reduce(
      (most, name) => Math.max(most, scope.constant(name)?.dims.length ?? ranks.get(name) ?? 0),
      OWN_RANKS.get(node.op) ?? 0,
    );
    ranks.set(node.outputs[0] ?? '', rank);
  }
  return ranks;
}
