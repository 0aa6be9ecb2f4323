// What most of a graph's convolutions compute in, with each counted by the size of its weights.
import type { Arithmetic } from '../base/types';
import { beforeQuantisation, isConv, isDequantise } from '../graph/analysis/convs';
import type { ProviderTraits } from '../graph/passes/pass';
import { attribute, DataType, elementCount, isOurs, type Model, type Node } from '../onnx/ir';
import { Scope } from '../onnx/scope';

const isOurConv = (node: Node): boolean => isOurs(node, 'BlockedConv') || isOurs(node, 'FirstConv');

function layerArithmetic(scope: Scope, node: Node, provider: ProviderTraits): Arithmetic {
  if (isOurConv(node)) return attribute(node, 'int16', 'int') ? 'int16' : 'fp32';
  const [input, weights] = node.inputs;
  const isQuantised = [input, weights].every((name) => isDequantise(scope.producer(name)));
  if (isQuantised || ['QLinearConv', 'ConvInteger'].includes(node.op)) return 'int8';
  return scope.type(weights) === DataType.float16 && provider.computesInFp16 ? 'fp16' : 'fp32';
}

export function arithmeticOf(model: Model, provider: ProviderTraits): Arithmetic {
  const totals = new Map<Arithmetic, number>([['fp32', 0]]);
  const layers = new Scope(model).findNodes((node) => isConv(node) || isOurConv(node));
  for (const { scope, node } of layers) {
    const weights = node.inputs[isOurConv(node) ? 0 : node.op === 'QLinearConv' ? 3 : 1];
    const size = elementCount(scope.constant(beforeQuantisation(scope, weights))?.dims ?? []);
    const arithmetic = layerArithmetic(scope, node, provider);
    totals.set(arithmetic, (totals.get(arithmetic) ?? 0) + size);
  }
  return [...totals].reduce((most, each) => (each[1] > most[1] ? each : most))[0];
}
