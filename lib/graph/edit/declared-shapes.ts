import { Builder } from '../../onnx/build';
import { allGraphs, type Model, type Value, valuesRead } from '../../onnx/ir';
import { renameValues } from '../../onnx/rename';

const withoutShape = (value: Value): Value =>
  value.dims ? { name: value.name, type: value.type } : value;

/**
 * The runtime corrects a stale declared shape by inferring the true one. It cannot infer through our
 * nodes, and would then believe the declaration and fold Shape nodes to it.
 */
export function forgetDeclaredShapes(model: Model): void {
  const { graph } = model;
  const outputs = new Set(graph.outputs.map(({ name }) => name));
  for (const each of allGraphs(graph)) {
    each.valueInfo = each.valueInfo.filter(({ name }) => !outputs.has(name)).map(withoutShape);
    if (each !== graph) each.outputs = each.outputs.map(withoutShape);
  }

  // The model's outputs keep their declarations, so other nodes read an undeclared twin.
  const read = new Set(graph.nodes.flatMap(valuesRead));
  const shared = graph.nodes.flatMap((n) => n.outputs).filter((n) => outputs.has(n) && read.has(n));
  const builder = new Builder(model);
  const twins = new Map(shared.map((name) => [name, builder.name(name)]));
  renameValues(graph, twins);
  for (const [name, twin] of twins) builder.node('Identity', [twin], [name]);
  graph.nodes.push(...builder.take());
}
