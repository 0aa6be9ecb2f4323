// How values pass between If, Loop and Scan nodes and their subgraphs.
import { attribute, type Graph, isStandard, type Node, subgraphs, type Value } from './ir';

/** A body's input, with the node's input that starts it. */
export function bodyInputs(node: Node, body: Graph): [inner: Value, outer: string | undefined][] {
  if (!isStandard(node, 'Loop', 'Scan')) return body.inputs.map((value) => [value, undefined]);
  // Scan 8 has one input more than its body, at the front.
  const skipped = node.op === 'Scan' ? node.inputs.length - body.inputs.length : 0;
  return body.inputs.map((value, i) => [value, node.inputs[i + skipped] || undefined]);
}

/** Each body output that becomes the next round's input, with that input. */
export function carriedValues(node: Node, body: Graph): [output: Value, input: Value][] {
  if (!isStandard(node, 'Loop', 'Scan')) return [];
  const scanned = attribute(node, 'num_scan_inputs', 'int') ?? 0;
  const inputs = node.op === 'Loop' ? body.inputs.slice(1) : body.inputs.slice(0, -scanned);
  return inputs.slice(0, body.outputs.length).map((input, i) => [body.outputs[i]!, input]);
}

/** The subgraph outputs that one of the node's outputs comes from. */
export function resultsBehind(node: Node, position: number): [Graph, Value][] {
  if (!isStandard(node, 'If', 'Loop', 'Scan')) return [];
  // A Loop's body returns its condition first.
  const index = position + Number(node.op === 'Loop');
  return subgraphs(node).flatMap((graph) => {
    const result = graph.outputs[index];
    return result ? [[graph, result] as [Graph, Value]] : [];
  });
}
