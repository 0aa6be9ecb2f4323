// A convolution's window and weights, and the changes to them that leave its result as it is.
import { attribute, DataType, isHalfOrSingle, type Node, type StoredTensor } from '../../onnx/ir';
import type { Scope } from '../../onnx/scope';
import { numbersOf, storedTensor } from '../../onnx/stored-tensor';
import { POINT, readWindow, type Window } from '../analysis/window';
import { BLOCK } from './features';

/** The name is there while the tensor is still the graph's own. */
export interface Weights {
  tensor: StoredTensor;
  name?: string;
}

/** A stored weight stands for (weight - zero) * scale. */
export interface Step {
  scale: number;
  zero: number;
}

export interface Layer {
  window: Window;
  weights: Weights;
  bias?: Weights;
  inputs: number;
  outputs: number;
  groups: number;
  /** For each output of a layer whose weights are bytes. */
  steps?: Step[];
}

/** For each channel, x * scale + shift. */
export type Affine = { scale: number; shift: number }[];

export const isDepthwise = ({ inputs, outputs, groups }: Layer): boolean =>
  groups === inputs && groups === outputs;

export const newWeights = (dims: readonly number[], values: Float32Array): Weights => ({
  tensor: storedTensor(DataType.float32, dims, values),
});

function realWeights({ weights: { tensor }, steps }: Layer): Float32Array | undefined {
  const stored = numbersOf(tensor);
  if (!stored || !steps) return stored as Float32Array | undefined;
  const perOutput = stored.length / steps.length;
  const values = new Float32Array(stored);
  steps.forEach(({ scale, zero }, output) => {
    for (let i = output * perOutput; i < (output + 1) * perOutput; i++)
      values[i] = (values[i]! - zero) * scale;
  });
  return values;
}

const biasOf = ({ bias, outputs }: Layer): Float32Array | undefined =>
  bias ? (numbersOf(bias.tensor) as Float32Array | undefined) : new Float32Array(outputs);

/** The weights and the bias, unless their data is in another file. */
export function numbersIn(layer: Layer): [Float32Array, Float32Array] | undefined {
  const [weights, bias] = [realWeights(layer), biasOf(layer)];
  return weights && bias && [weights, bias];
}

export const inFloats = (layer: Layer): Layer =>
  layer.steps
    ? {
        ...layer,
        weights: newWeights(layer.weights.tensor.dims, realWeights(layer)!),
        steps: undefined,
      }
    : layer;

/** Checks a node's weights against its attributes. */
export function layerOf(
  node: Node,
  { weights, bias, steps }: Pick<Layer, 'weights' | 'bias' | 'steps'>,
  sides?: readonly number[],
): Layer | undefined {
  const [outputs = 0, perGroup = 0, ...kernel] = weights.tensor.dims;
  const window = readWindow(node, kernel, sides);
  const groups = attribute(node, 'group', 'int') ?? 1;
  const fitsBias = !node.inputs[2] || bias?.tensor.dims.join() === `${outputs}`;
  const fits = fitsBias && outputs * perGroup > 0 && groups > 0 && outputs % groups === 0;
  return window && fits
    ? { window, weights, bias, steps, inputs: perGroup * groups, outputs, groups }
    : undefined;
}

export function readLayer(scope: Scope, node: Node, sides?: readonly number[]): Layer | undefined {
  const names = node.inputs
    .slice(1)
    .filter(Boolean)
    .map((name) => scope.beforeCasts(name));
  // The kernel keeps weights in its own form, so rounding them to fp16 first would gain nothing.
  const hasUnrounded = names.every(
    (name) => scope.constant(name)?.unrounded?.type === DataType.float32,
  );
  const [weights, bias] = names.map((name): Weights | undefined => {
    const tensor = scope.constant(name);
    return tensor && (hasUnrounded ? { tensor: tensor.unrounded! } : { tensor, name });
  });
  const type = weights?.tensor.type;
  if (!weights || !isHalfOrSingle(type) || (bias && bias.tensor.type !== type)) return undefined;
  return layerOf(node, { weights, bias }, sides);
}

/** It changes nothing, and so gives an activation or a scale with no convolution a place to run. */
export const identityLayer = (channels: number): Layer => ({
  window: POINT,
  weights: newWeights([channels, 1, 1, 1], new Float32Array(channels).fill(1)),
  inputs: channels,
  outputs: channels,
  groups: channels,
});

/** The result is in fp32, so that nothing is rounded twice. */
export function followedBy(layer: Layer, affine: Affine): Layer | undefined {
  const shifted = biasOf(layer)?.map((value, i) => value * affine[i]!.scale + affine[i]!.shift);
  const bias = shifted && newWeights([layer.outputs], shifted);
  const steps = layer.steps?.map(({ scale, zero }, i) => ({
    scale: scale * affine[i]!.scale,
    zero,
  }));
  if (bias && steps) return { ...layer, bias, steps };
  const weights = realWeights(layer);
  if (!weights || !bias) return undefined;
  const perOutput = weights.length / layer.outputs;
  affine.forEach(({ scale }, output) => {
    for (let i = output * perOutput; i < (output + 1) * perOutput; i++) weights[i]! *= scale;
  });
  return { ...layer, weights: newWeights(layer.weights.tensor.dims, weights), bias };
}

/** The fewest groups that together fill whole blocks of both the input and the output. */
export function groupsPerPart({ inputs, outputs, groups }: Layer): number {
  const fills = (count: number): boolean =>
    [inputs, outputs].every((channels) => ((channels / groups) * count) % BLOCK === 0);
  return Math.min(groups, [1, 2, 4, 8].find(fills) ?? BLOCK);
}

/** A grouped layer as dense ones, in order. Groups that share a part have zeros between them. */
export function denseParts(layer: Layer): Layer[] | undefined {
  const [weights, bias] = numbersIn(layer) ?? [];
  if (!weights || !bias) return undefined;
  const { window, groups } = layer;
  const [groupInputs, groupOutputs] = [layer.inputs / groups, layer.outputs / groups];
  const perOutput = weights.length / layer.outputs;
  const most = groupsPerPart(layer);
  return Array.from({ length: Math.ceil(groups / most) }, (_, part): Layer => {
    const count = Math.min(most, groups - part * most);
    const [inputs, outputs] = [count * groupInputs, count * groupOutputs];
    const first = part * most * groupOutputs;
    const dense = new Float32Array(outputs * count * perOutput);
    for (let output = 0; output < outputs; output++) {
      const own = weights.subarray((first + output) * perOutput, (first + output + 1) * perOutput);
      dense.set(own, (output * count + Math.floor(output / groupOutputs)) * perOutput);
    }
    return {
      ...{ window, inputs, outputs, groups: 1 },
      weights: newWeights([outputs, inputs, window.kernelSize, window.kernelSize], dense),
      bias: newWeights([outputs], bias.subarray(first, first + outputs)),
    };
  });
}
