// Before: weights that are listed as inputs too, as exporters before 2020 wrote them
// After:  plain constants
//
// From IR version 4 the runtime must expect such weights to be overridden, so it neither folds nor
// repacks them. No Node API can override one.
import type { Change } from '../../types';
import { fedInputs, isStandard, type Model } from '../ir';

export function freezeWeights({ graph, irVersion }: Model): Change[] {
  const listed = new Set(
    graph.inputs.map(({ name }) => name).filter((n) => graph.initializers.has(n)),
  );
  const listsLayers = graph.nodes.some(
    (node) => isStandard(node, 'Conv', 'Gemm', 'MatMul') && listed.has(node.inputs[1] ?? ''),
  );
  if (irVersion < 4 || !listsLayers) return [];
  graph.inputs = fedInputs(graph);
  const message = 'Made constants of weights that were listed as inputs, so they can be optimised.';
  return [{ code: 'FREEZE_WEIGHTS', message, nodes: [...listed] }];
}
