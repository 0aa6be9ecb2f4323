// Before: weights that are listed as inputs too, as exporters before 2020 wrote them
// After:  plain constants
//
// From IR version 4 the runtime must expect such weights to be overridden, so it neither folds nor
// repacks them. No Node API can override one.
import type { Change } from '../../base/types';
import { fedInputs, isStandard, type Model } from '../../onnx/ir';
import { Scope } from '../../onnx/scope';

export function freezeWeights(model: Model): Change[] {
  const { graph } = model;
  const listed = new Set(
    graph.inputs.map(({ name }) => name).filter((n) => graph.initializers.has(n)),
  );
  if (model.irVersion < 4 || listed.size === 0) return [];
  const scope = new Scope(model);
  const layers = graph.nodes.filter((node) => isStandard(node, 'Conv', 'Gemm', 'MatMul'));
  if (!layers.some(({ inputs }) => listed.has(scope.beforeCasts(inputs[1]) ?? ''))) return [];
  graph.inputs = fedInputs(graph);
  const message = 'Made constants of weights that were listed as inputs, so they can be optimised.';
  return [{ code: 'FREEZE_WEIGHTS', message, nodes: [...listed] }];
}
