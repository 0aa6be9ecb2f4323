// The filters of a network's first convolution, with the normalisation that follows folded in.
import { elementCount, isStandard, type Node } from '../../onnx/ir';
import type { Scope } from '../../onnx/scope';
import { dequantised, type RealValues, realValues } from '../analysis/real-values';
import { Evaluator } from '../symbolic/evaluator';
import { attempt, expect, fixed, type LazyTensor, variable } from '../symbolic/lazy-tensor';
import { STAND_INS } from '../symbolic/stand-ins';

const AFFINE = 'Add Sub Mul Div Cast Identity BatchNormalization QuantizeLinear DequantizeLinear';
/** After these, a layer's output may have any scale. */
const SELF_SCALING = /Normalization|^Reduce|^Reshape$|^Flatten$|^Transpose$/;
const MAX_STEPS = 12;

export interface Filter {
  /** As [channels, height, width]. */
  weights: Float64Array;
  bias: number;
}

export interface FirstLayer {
  /** Channels, height and width. */
  dims: readonly number[];
  filters: Filter[];
}

function weightsOf(scope: Scope, { op, inputs }: Node): RealValues | undefined {
  if (op === 'QLinearConv') return dequantised(scope, inputs.slice(3, 6), 0);
  if (op === 'ConvInteger') return dequantised(scope, [inputs[1], '', inputs[3]], 0);
  return realValues(scope, inputs[1]);
}

function biasesOf(scope: Scope, { op, inputs }: Node): ArrayLike<number> | undefined {
  const name = op === 'ConvInteger' ? '' : inputs[op === 'QLinearConv' ? 8 : 2];
  if (!name) return [];
  if (op !== 'QLinearConv') return realValues(scope, name)?.values;
  const step = scope.scalar(inputs[1]) ?? NaN;
  return dequantised(scope, [name, inputs[4]], 0)?.values.map((bias) => bias * step);
}

const readersOf = ({ graph }: Scope, name: string): Node[] =>
  graph.nodes.filter(({ inputs }) => inputs.includes(name));

/** The value that the layer's activation reads. */
function beforeActivation(scope: Scope, layer: Node): string {
  let name = layer.outputs[0]!;
  // Its scale and bias are its own inputs, and its output stays quantised.
  if (layer.op === 'QLinearConv') return name;
  for (let steps = 0; steps < MAX_STEPS; steps++) {
    const readers = readersOf(scope, name);
    if (readers.length !== 1 || !isStandard(readers[0], ...AFFINE.split(' '))) break;
    name = readers[0]!.outputs[0]!;
  }
  return name;
}

function read(scope: Scope, layer: Node): FirstLayer {
  const [weights, biases] = [weightsOf(scope, layer), biasesOf(scope, layer)];
  expect(weights?.dims.length === 4 && biases);
  const [count = 0, ...dims] = weights.dims;
  let sum = 0;
  const bindings = new Map<string, LazyTensor>();
  bindings.set(
    layer.outputs[0]!,
    variable([1, count, 1, 1], (filter) => sum + (biases[filter] ?? 0)),
  );
  // Dynamic quantisation undoes its own scale after the layer.
  const scale = scope.producerOfType(layer.inputs[0], 'DynamicQuantizeLinear')?.outputs[1];
  if (scale) bindings.set(scale, fixed([], [1], false));
  const evaluator = new Evaluator(bindings, undefined, STAND_INS);
  const output = evaluator.value(scope, beforeActivation(scope, layer));
  expect(elementCount(output.dims) === count);

  const size = elementCount(dims);
  const filters = Array.from({ length: count }, (_, filter): Filter => {
    const [bias = 0, one = 0] = [0, 1].map((value) => ((sum = value), output.at(filter)));
    const own = weights.values.subarray(filter * size, (filter + 1) * size);
    return { weights: own.map((weight) => weight * (one - bias)), bias };
  });
  return { dims, filters };
}

export function readFirstLayer(scope: Scope, layer: Node): FirstLayer | undefined {
  const readers = readersOf(scope, beforeActivation(scope, layer));
  if (layer.op !== 'QLinearConv' && readers.some(({ op }) => SELF_SCALING.test(op)))
    return undefined;
  return attempt(() => read(scope, layer));
}

/** Those of any convolution, however it is quantised. */
export const readBiases = (scope: Scope, layer: Node): number[] | undefined =>
  attempt(() => read(scope, layer))?.filters.map(({ bias }) => bias);
