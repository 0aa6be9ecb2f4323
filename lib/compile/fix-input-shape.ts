// Declares all that is known of a dynamic network input's shape. The runtime infers the rest from
// it, and without a rank it transposes the features around every convolution.
import type { Geometry } from '../geometry/placement';
import { attribute, DataType, type Graph, isOurs, type Value } from '../onnx/ir';
import type { NetworkInput } from './network-input';

function declare(graph: Graph, value: Value): void {
  graph.valueInfo = [...graph.valueInfo.filter(({ name }) => name !== value.name), value];
}

/** A Letterbox that has taken over the graph's own resizing gives another value than the input. */
function declareRanks(graph: Graph): void {
  for (const node of graph.nodes.filter((each) => isOurs(each, 'Letterbox'))) {
    const [single = '', half] = node.outputs;
    const batch = attribute(node, 'batch_axis', 'int') ? [1] : [];
    const type = half ? DataType.float16 : DataType.float32;
    declare(graph, { name: half ?? single, type, dims: [...batch, 3, undefined, undefined] });
  }
}

export function fixInputShape(
  graph: Graph,
  { value, batch, isGrey }: NetworkInput,
  { preprocessing: { fit }, inputSize, rectStride }: Geometry,
): void {
  if (fit === 'own') return declareRanks(graph);
  // The sides follow the image's.
  if (fit === 'shorter-side' || rectStride !== undefined) return;
  const dims = [...(batch ? [batch] : []), isGrey ? 1 : 3, inputSize.height, inputSize.width];
  declare(graph, { name: value.name, type: value.type, dims });
}
