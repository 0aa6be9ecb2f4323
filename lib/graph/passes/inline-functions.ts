// Before: calls to functions that the model defines, as PyTorch's newer exporter can write them
// After:  the functions' nodes in place of each call, where the other passes can see them
import type { Change } from '../../base/types';
import { Builder } from '../../onnx/build';
import { MAX_NESTING, pastLimit } from '../../onnx/io/limits';
import {
  allGraphs,
  type Graph,
  type LocalFunction,
  type Model,
  namesDefinedIn,
  type Node,
  subgraphs,
} from '../../onnx/ir';
import { report } from '../edit/change';

const keyOf = (...parts: (string | undefined)[]): string =>
  JSON.stringify(parts.map((p) => p ?? ''));

function bindAttributes(node: Node, call: Node, called: LocalFunction): void {
  for (const [name, { source }] of node.attributes) {
    if (!source?.refAttrName) continue;
    const given =
      call.attributes.get(source.refAttrName) ?? called.defaults.get(source.refAttrName);
    if (given) node.attributes.set(name, given);
    else node.attributes.delete(name);
  }
}

function expand(call: Node, called: LocalFunction, builder: Builder, depth: number): Node[] {
  const { input, output } = called.source;
  const nodes = called.newBody(depth);
  const body: Graph = { nodes, inputs: [], outputs: [], initializers: new Map(), valueInfo: [] };
  const graphs = allGraphs(body);
  const names = new Map(graphs.flatMap(namesDefinedIn).map((name) => [name, builder.name(name)]));
  input.forEach((name, i) => names.set(name, call.inputs[i] ?? ''));
  const rename = (name: string): string => names.get(name) ?? name;
  for (const graph of graphs) {
    for (const value of [...graph.inputs, ...graph.outputs, ...graph.valueInfo]) {
      value.name = rename(value.name);
    }
    graph.initializers = new Map([...graph.initializers].map(([name, t]) => [rename(name), t]));
    for (const node of graph.nodes) {
      node.name = builder.name(node.name || node.op);
      node.inputs = node.inputs.map(rename);
      node.outputs = node.outputs.map(rename);
      bindAttributes(node, call, called);
    }
  }
  call.outputs.forEach((name, i) => {
    if (name) builder.node('Identity', [rename(output[i] ?? '')], [name]);
  });
  return nodes.concat(builder.take());
}

export function inlineFunctions(model: Model): Change[] {
  const versions = model.functions.flatMap(({ opsets }) => [...opsets]);
  const opsets = new Map([...versions, ...model.opsets]);
  // Under another opset, a function's nodes could change their meaning.
  if (versions.length === 0 || versions.some(([domain, v]) => opsets.get(domain) !== v)) return [];
  const functions = new Map(
    model.functions.map((f) => [keyOf(f.source.domain, f.source.name, f.source.overload), f]),
  );
  const builder = new Builder(model);
  const calls: Node[] = [];
  const inline = (nodes: Node[], depth: number): Node[] => {
    if (depth > MAX_NESTING) throw pastLimit('nests its functions too deep', MAX_NESTING);
    return nodes.flatMap((node) => {
      for (const graph of subgraphs(node)) graph.nodes = inline(graph.nodes, depth + 1);
      const called = functions.get(keyOf(node.domain, node.op, node.source?.overload));
      if (!called) return [node];
      calls.push(node);
      return inline(expand(node, called, builder, depth), depth + 1);
    });
  };
  model.graph.nodes = inline(model.graph.nodes, 0);
  if (calls.length > 0) Object.assign(model, { functions: [], opsets });
  return report(
    'INLINE_FUNCTIONS',
    "Put the model's own functions in place of their calls.",
    calls,
  );
}
