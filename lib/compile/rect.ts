// Padding a dynamic network input only up to the model's stride.
import { HalfboxError } from '../base/errors';
import type { Size } from '../base/types';
import { checkInputSize } from '../families/limits';
import { parseStride } from '../families/metadata';
import type { Preprocessing } from '../geometry/preprocessing';
import { attribute } from '../onnx/ir';
import type { Scope } from '../onnx/scope';
import { hasDynamicSides, type NetworkInput, USUAL_STRIDE } from './network-input';

/** How far the backbone shrinks the image. The neck, which enlarges it again, is not followed. */
function backboneStride({ graph }: Scope, { value }: NetworkInput): number {
  const strides = new Map([[value.name, 1]]);
  let largest = 1;
  for (const node of graph.nodes) {
    const before = node.inputs.reduce((most, name) => Math.max(most, strides.get(name) ?? 0), 0);
    if (before === 0 || /Resize|Upsample|ConvTranspose|DepthToSpace|^Shape$/.test(node.op))
      continue;
    const stride = before * Math.max(1, attribute(node, 'strides', 'ints')?.[0] ?? 1);
    for (const name of node.outputs.filter(Boolean)) strides.set(name, stride);
    largest = Math.max(largest, stride);
  }
  return largest;
}

const strideOf = (scope: Scope, input: NetworkInput): number =>
  parseStride(scope.model.metadata.get('stride')) ??
  Math.max(USUAL_STRIDE, backboneStride(scope, input));

export interface RectChoice {
  /** The user's option. */
  rect: boolean | undefined;
  inputSize: Size;
  batchSize: number;
}

/** The steps in which the network input shrinks to the image's shape, if it does. */
export function chooseRectStride(
  scope: Scope,
  input: NetworkInput,
  { fit, rect: authors }: Preprocessing,
  { rect, inputSize: { width, height }, batchSize }: RectChoice,
): number | undefined {
  // These fits have no padding to spare.
  if (!(rect ?? authors) || fit === 'own' || fit === 'shorter-side') return undefined;
  const isPossible = fit !== 'stretch' && hasDynamicSides(input);
  const stride = authors === 'unpadded' ? 1 : strideOf(scope, input);
  if (!rect) {
    // Images of different shapes could not share a batch.
    const suits = isPossible && batchSize === 1 && width % stride === 0 && height % stride === 0;
    return suits ? stride : undefined;
  }
  if (!isPossible) {
    const reason =
      fit === 'stretch' ? 'stretches its input' : 'has a fixed size. Export it with dynamic shapes';
    throw new HalfboxError('UNSUPPORTED_OPTION', `rect cannot be true: the model ${reason}.`);
  }
  const padded = (side: number): number => Math.max(1, Math.ceil(side / stride)) * stride;
  checkInputSize(
    `The network input, padded to the model's stride of ${stride},`,
    { width: padded(width), height: padded(height) },
    'Leave rect out.',
  );
  return stride;
}
