// Before: Cast(x) to the type that x has, or to fp32 and straight back to fp16
// After:  x
import type { Change } from '../../base/types';
import { DataType, isHalfOrSingle, isStandard, type Model, type Node } from '../../onnx/ir';
import { Scope } from '../../onnx/scope';
import { report } from '../edit/change';

export function removeIdleCasts(model: Model): Change[] {
  const sources = new Map<string, string>();
  const removed: Node[] = [];
  for (const scope of new Scope(model).all()) {
    const returned = new Set(scope.graph.outputs.map(({ name }) => name));
    for (const node of scope.graph.nodes) {
      node.inputs = node.inputs.map((name) => sources.get(name) ?? name);
      const [[input = ''], [output = '']] = [node.inputs, node.outputs];
      const type = scope.type(output);
      if (!isStandard(node, 'Cast') || !isHalfOrSingle(type) || returned.has(output)) continue;
      const isUndone = type === DataType.float16 && scope.type(input) === DataType.float32;
      const source = isUndone ? scope.producerOfType(input, 'Cast')?.inputs[0] : input;
      if (!source || scope.type(source) !== type) continue;
      sources.set(output, source);
      removed.push(node);
    }
  }
  return report('REMOVE_CASTS', 'Removed Casts that change nothing.', removed);
}
