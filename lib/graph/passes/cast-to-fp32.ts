// Before: weights, constants, Casts and declared types in fp16
// After:  all of them in fp32, in subgraphs too, with a Cast at each fp16 input and output
import type { Change } from '../../base/types';
import { Builder, int, tensor } from '../../onnx/build';
import { TYPE_ATTRIBUTES } from '../../onnx/element-types';
import { allGraphs, DataType, type Graph, type Model, type Node } from '../../onnx/ir';
import { renameValues } from '../../onnx/rename';
import { Scope } from '../../onnx/scope';
import { declaredContents } from '../../onnx/sequences';
import { convertTensor } from '../../onnx/stored-tensor';
import { report } from '../edit/change';
import type { PassOptions } from './pass';

const { float16, float32 } = DataType;

function attributesToFp32(node: Node): void {
  for (const [name, { kind, value }] of node.attributes) {
    if (kind === 'int' && value === float16 && TYPE_ATTRIBUTES.includes(name)) {
      node.attributes.set(name, int(float32));
    } else if (kind === 'tensor' && value.type === float16) {
      node.attributes.set(name, tensor(convertTensor(value, float32) ?? value));
    }
  }
}

/** `fixed` names the inputs and outputs that keep their declared type. */
function graphToFp32(graph: Graph, fixed: ReadonlySet<string>, builder: Builder): void {
  // Values that have to stay fp16 where they enter: inputs, and weights that are outputs or lie in
  // another file.
  const entering = graph.inputs.filter((v) => v.type === float16 && fixed.has(v.name));
  const stayHalf = new Set(entering.map(({ name }) => name));
  for (const [name, weights] of graph.initializers) {
    if (weights.type !== float16 || stayHalf.has(name)) continue;
    const wide = !fixed.has(name) && convertTensor(weights, float32);
    if (wide) graph.initializers.set(name, wide);
    else stayHalf.add(name);
  }
  graph.nodes.forEach(attributesToFp32);

  const leaving = graph.outputs
    .filter(({ name, type }) => type === float16 && fixed.has(name) && !stayHalf.has(name))
    .map(({ name }) => name);
  const inner = new Map([...stayHalf, ...leaving].map((name) => [name, builder.name(name)]));
  renameValues(graph, inner);
  for (const name of stayHalf)
    builder.node('Cast', [name], [inner.get(name)!], { to: int(float32) });
  graph.nodes = [...builder.take(), ...graph.nodes];
  for (const name of leaving)
    builder.node('Cast', [inner.get(name)!], [name], { to: int(float16) });
  graph.nodes.push(...builder.take());

  for (const value of [...graph.inputs, ...graph.outputs, ...graph.valueInfo]) {
    if (value.type === float16 && !inner.has(value.name)) value.type = float32;
    const contents = value.type === undefined ? declaredContents(value.source?.type) : undefined;
    if (contents?.elemType === float16) contents.elemType = float32;
  }
}

export function castToFp32(model: Model, { target }: PassOptions): Change[] {
  const root = new Scope(model);
  const converted = root.all().flatMap((scope) => {
    const isHalf = (name: string): boolean => scope.type(name) === float16;
    return scope.graph.nodes.filter((node) => [...node.inputs, ...node.outputs].some(isHalf));
  });
  if (converted.length === 0) return [];

  const { inputs, outputs } = model.graph;
  const visible = [...inputs.filter(({ name }) => !root.constant(name)), ...outputs];
  const fixed = new Set(target === 'detector' ? [] : visible.map(({ name }) => name));
  const builder = new Builder(model);
  for (const graph of allGraphs(model.graph)) {
    graphToFp32(graph, graph === model.graph ? fixed : new Set(), builder);
  }
  return report('WIDEN_TO_FP32', 'Converted the graph from fp16 to fp32.', converted);
}
