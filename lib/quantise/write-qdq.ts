// Before: value ─▶ Conv with float weights
// After:  value ─▶ QuantizeLinear ─▶ DequantizeLinear ─▶ Conv with weights from a DequantizeLinear
import type { Quantisation } from '../graph/nchwc/features';
import { Builder, int } from '../onnx/build';
import { DataType, isStandard, type Model, type Node } from '../onnx/ir';
import { prune } from '../onnx/prune';
import { storedTensor } from '../onnx/stored-tensor';
import type { RoundedWeights } from './round-weights';

const { float32, int8, uint8 } = DataType;

export interface QuantisedLayer extends RoundedWeights {
  dims: readonly number[];
}

export function writeQdq(
  model: Model,
  layers: ReadonlyMap<Node, QuantisedLayer>,
  roundings: ReadonlyMap<string, Quantisation>,
): void {
  const { graph } = model;
  const builder = new Builder(model);
  const store = (hint: string, ...tensor: Parameters<typeof storedTensor>): string => {
    const name = builder.name(hint);
    graph.initializers.set(name, storedTensor(...tensor));
    return name;
  };

  const rounded = new Map<string, string>();
  const round = (name: string): string => {
    const rounding = roundings.get(name);
    if (rounding && !rounded.has(name)) {
      const steps = [
        store('scale', float32, [], [rounding.scale]),
        store('zero', uint8, [], [rounding.zero]),
      ];
      const bytes = builder.value('QuantizeLinear', [name, ...steps]);
      rounded.set(name, builder.value('DequantizeLinear', [bytes, ...steps]));
    }
    return rounded.get(name) ?? name;
  };

  const constantsOf = ({ dims, levels, scales, bias }: QuantisedLayer): string[] => {
    const outputs = [scales.length];
    const inputs = [
      store('weights', int8, dims, levels),
      store('scales', float32, outputs, scales),
      store('zeros', int8, outputs, new Int8Array(scales.length)),
    ];
    const weights = builder.value('DequantizeLinear', inputs, { axis: int(0) });
    return [weights, store('bias', float32, outputs, bias)];
  };

  graph.nodes = graph.nodes.flatMap((node) => {
    const layer = layers.get(node);
    if (layer) node.inputs = [round(node.inputs[0]!), ...constantsOf(layer)];
    // A layer writes bytes directly only if nothing reads its floats, so other nodes read bytes too.
    else if (!isStandard(node, 'Conv')) node.inputs = node.inputs.map(round);
    return [...builder.take(), node];
  });
  prune(model);
}
