// A table that is all that reads a layer's bytes is applied by that layer, while they are in the cache.
import { attribute, isOurs, type Model } from '../../../onnx/ir';
import { flowOf } from '../../analysis/flow';

const ROUNDING = ['QuantisedConv', 'FirstQuantisedConv', 'Requantise'];

/** The graph must hold no unused nodes. */
export function fuseLookUps(model: Model): void {
  const flow = flowOf(model);
  model.graph.nodes = model.graph.nodes.filter((node) => {
    const [input = ''] = isOurs(node, 'LookUp') ? node.inputs : [];
    const layer = flow.root.producer(input);
    // Its blocks then keep their numbers, even if it read only the first of them.
    const startsAtFirst = attribute(node, 'segments', 'ints')?.[0] === 0;
    if (
      !layer ||
      !ROUNDING.some((op) => isOurs(layer, op)) ||
      !startsAtFirst ||
      !flow.isReadOnce(input)
    )
      return true;
    layer.attributes.set('tables', node.attributes.get('tables')!);
    layer.outputs = node.outputs;
    return false;
  });
}
