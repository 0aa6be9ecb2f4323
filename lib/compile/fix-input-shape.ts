// Declares the whole shape of a dynamic network input, from which the runtime infers the rest.
import type { Geometry } from '../geometry/placement';
import type { Graph } from '../onnx/ir';
import type { NetworkInput } from './network-input';

/** Does nothing where the shape follows the image's. */
export function fixInputShape(
  graph: Graph,
  { value, batch, isGrey }: NetworkInput,
  { preprocessing: { fit }, inputSize, rectStride }: Geometry,
): void {
  if (fit === 'own' || fit === 'shorter-side' || rectStride !== undefined) return;
  const dims = [...(batch ? [batch] : []), isGrey ? 1 : 3, inputSize.height, inputSize.width];
  graph.valueInfo = graph.valueInfo.filter(({ name }) => name !== value.name);
  graph.valueInfo.push({ name: value.name, type: value.type, dims });
}
