// Whether a network has attention, however its exporter, optimiser or quantiser spelled that.
import { allGraphs, type Node, valuesRead } from '../onnx/ir';
import type { Scope } from '../onnx/scope';

/** GridSample is the heart of deformable attention. */
const isFusedAttention = ({ op }: Node): boolean => /Attention|^GridSample$/.test(op);
const isSoftmax = ({ op }: Node): boolean => /Softmax|^Exp$/.test(op);
const isProduct = ({ op }: Node): boolean => /MatMul|Gemm|Einsum/.test(op);

/** Attention multiplies two values that come from the image, one of them through a softmax. */
function weighsValues(nodes: readonly Node[], inputs: readonly string[]): boolean {
  const computed = new Set(inputs);
  const weights = new Set<string>();
  return nodes.some((node) => {
    const read = valuesRead(node).filter((name) => computed.has(name));
    if (read.length === 0 || node.op === 'Shape') return false;
    const isWeighted = isSoftmax(node) || read.some((name) => weights.has(name));
    for (const name of node.outputs.filter(Boolean)) {
      computed.add(name);
      if (isWeighted) weights.add(name);
    }
    return isFusedAttention(node) || (isWeighted && isProduct(node) && read.length > 1);
  });
}

export function hasAttention({ model, graph }: Scope): boolean {
  const inputs = graph.inputs.map(({ name }) => name);
  const [, ...subgraphs] = allGraphs(graph);
  return (
    weighsValues([...graph.nodes, ...subgraphs.flatMap(({ nodes }) => nodes)], inputs) ||
    // A function of another opset is not inlined.
    model.functions.some((each) => weighsValues(each.newBody(0), each.source.input))
  );
}
