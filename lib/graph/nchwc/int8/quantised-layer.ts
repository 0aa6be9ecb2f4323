// A Conv whose weights come from a DequantizeLinear.
import { attribute, DataType, elementCount, type Node, type StoredTensor } from '../../../onnx/ir';
import type { Scope } from '../../../onnx/scope';
import { numbersOf, storedTensor } from '../../../onnx/stored-tensor';
import { realValues } from '../../analysis/real-values';
import { type Layer, layerOf, newWeights, type Step, type Weights } from '../layer';
import { byteOf, isByte, shiftOf } from './rounding';

function readSteps(scope: Scope, node: Node, outputs: number): Step[] | undefined {
  const [scales, zeros] = [1, 2].map((i) =>
    node.inputs[i] ? realValues(scope, node.inputs[i])?.values : [0],
  );
  const isPerOutput = [0, -4].includes(attribute(node, 'axis', 'int') ?? 1);
  const fits = [scales, zeros].every(
    (each) => each?.length === 1 || (isPerOutput && each?.length === outputs),
  );
  if (!scales || !zeros || !fits || attribute(node, 'block_size', 'int')) return undefined;
  return Array.from({ length: outputs }, (_, i) => ({
    scale: scales[i % scales.length]!,
    zero: zeros[i % zeros.length]!,
  }));
}

/** Training with quantisation exports its weights as floats, with the node that rounds them. */
function rounded(scope: Scope, node: Node): StoredTensor | undefined {
  const given = scope.constant(node.inputs[0]);
  const type = scope.type(node.outputs[0]);
  const [values, steps] = [given && numbersOf(given), readSteps(scope, node, given?.dims[0] ?? 0)];
  if (!given || !values || !steps || !isByte(type)) return undefined;
  const shift = shiftOf(type);
  const shifted = steps.map(({ scale, zero }) => ({ scale, zero: zero + shift }));
  const perOutput = values.length / steps.length;
  const levels = Int16Array.from(
    values,
    (value, i) => byteOf(value, shifted[Math.floor(i / perOutput)]!) - shift,
  );
  return storedTensor(type!, given.dims, levels);
}

function readBytes(scope: Scope, name: string | undefined): Weights | undefined {
  const rounding = scope.producerOfType(name, 'QuantizeLinear');
  const tensor = rounding ? rounded(scope, rounding) : scope.constant(name);
  const isAtHand =
    tensor && isByte(tensor.type) && tensor.bytes?.length === elementCount(tensor.dims);
  return isAtHand ? { tensor, name: rounding ? undefined : name } : undefined;
}

export function readQuantisedLayer(
  scope: Scope,
  node: Node,
  sides?: readonly number[],
): Layer | undefined {
  const dequantising = scope.producerOfType(scope.beforeCasts(node.inputs[1]), 'DequantizeLinear');
  const weights = dequantising && readBytes(scope, dequantising.inputs[0]);
  const steps = weights && readSteps(scope, dequantising, weights.tensor.dims[0] ?? 0);
  if (!steps || scope.type(node.inputs[1]) !== DataType.float32) return undefined;
  const given = node.inputs[2] ? realValues(scope, node.inputs[2]) : undefined;
  const bias = given && newWeights(given.dims, Float32Array.from(given.values));
  return layerOf(node, { weights, bias, steps }, sides);
}
