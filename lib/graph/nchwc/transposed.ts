// A ConvTranspose of 2 × 2 at stride 2, as in the prototypes of masks. Its windows do not overlap,
// so it is a pointwise layer that gives four pixels' channels for each one.
import { attribute, isStandard, type Node } from '../../onnx/ir';
import type { Scope } from '../../onnx/scope';
import { realValues } from '../analysis/real-values';
import { POINT } from '../analysis/window';
import { addConv } from './convs';
import { doubled } from './extent';
import { BLOCK, channelsOf, segmentsOf, wholeTensor } from './features';
import { type Layer, newWeights } from './layer';
import { ruleFor } from './rule';

function hasSeparateWindows(node: Node): boolean {
  const all = (name: string, value: number): boolean =>
    (attribute(node, name, 'ints') ?? []).every((each) => each === value);
  return (
    attribute(node, 'strides', 'ints')?.join() === '2,2' &&
    all('dilations', 1) &&
    all('pads', 0) &&
    all('output_padding', 0) &&
    !node.attributes.has('output_shape') &&
    (attribute(node, 'group', 'int') ?? 1) === 1
  );
}

/** Each of the four pixels gets whole blocks. */
function pointwiseLayer(scope: Scope, node: Node): { layer: Layer; channels: number } | undefined {
  const [weights, bias] = [1, 2].map((input) => realValues(scope, node.inputs[input]));
  const [inputs = 0, channels = 0, ...kernel] = weights?.dims ?? [];
  const fitsBias = !node.inputs[2] || bias?.dims.join() === `${channels}`;
  if (!weights || kernel.join() !== '2,2' || inputs * channels === 0 || !fitsBias) return undefined;
  const padded = Math.ceil(channels / BLOCK) * BLOCK;
  const outputs = 4 * padded;
  const [matrix, shifts] = [new Float32Array(outputs * inputs), new Float32Array(outputs)];
  for (let pixel = 0; pixel < 4; pixel++) {
    for (let channel = 0; channel < channels; channel++) {
      const output = pixel * padded + channel;
      shifts[output] = bias?.values[channel] ?? 0;
      for (let input = 0; input < inputs; input++)
        matrix[output * inputs + input] = weights.values[4 * (input * channels + channel) + pixel]!;
    }
  }
  const made = {
    weights: newWeights([outputs, inputs, 1, 1], matrix),
    bias: newWeights([outputs], shifts),
  };
  return { layer: { ...made, window: POINT, inputs, outputs, groups: 1 }, channels };
}

export const transposed = ruleFor(['ConvTranspose'], (graph, node, input) => {
  const found =
    isStandard(node, 'ConvTranspose') &&
    hasSeparateWindows(node) &&
    pointwiseLayer(graph.scope, node);
  if (!found || found.layer.inputs !== channelsOf(input)) return undefined;
  const { layer, channels } = found;
  const pixels = addConv(graph, { layer, nodes: [node] }, input);
  const segments = segmentsOf(wholeTensor(pixels, layer.outputs, input.extent));
  const woven = graph.add('BlockedInterleave', [pixels], { segments });
  return [wholeTensor(woven, channels, doubled(input.extent))];
});
