// The model that quantisation starts from: repaired, in fp32, standard, and at opset 13 or later.
import { HalfboxError } from '../base/errors';
import type { Change } from '../base/types';
import { isDequantise } from '../graph/analysis/convs';
import { raiseToOpset13 } from '../graph/edit/raise-to-opset-13';
import { ourOperatorsIn } from '../graph/passes/check-our-operators';
import { checkWeights } from '../graph/passes/check-weights';
import { expandFused } from '../graph/passes/expand-fused';
import { raiseWithResizes } from '../graph/passes/legacy-resize';
import type { RewriteOptions } from '../graph/passes/pass';
import { runPasses } from '../graph/passes/run';
import { allGraphs, fedInputs, type Model, nameOf, type Node } from '../onnx/ir';
import { prune } from '../onnx/prune';

const PER_CHANNEL_OPSET = 13;
const ITS_IR_VERSION = 7;

const isQuantised = (node: Node): boolean =>
  isDequantise(node) || /^QLinear|^(Conv|MatMul)Integer/.test(node.op);

function refuseConverted(model: Model): void {
  const remedy = 'Quantise the file that it was made from.';
  if (allGraphs(model.graph).some(({ nodes }) => nodes.some(isQuantised)))
    throw new HalfboxError('UNSUPPORTED_MODEL', `The model is already quantised. ${remedy}`);
  if (ourOperatorsIn(model).length > 0) {
    const message = "The model has halfbox's operators, so it cannot become standard ONNX.";
    throw new HalfboxError('UNSUPPORTED_MODEL', `${message} ${remedy}`);
  }
}

function raiseOpset(model: Model, { legacyResize }: RewriteOptions): Change[] {
  const from = model.opsets.get('') ?? 0;
  if (from >= PER_CHANNEL_OPSET) return [];
  const nodes = new Set([
    ...raiseWithResizes(model, legacyResize),
    ...raiseToOpset13(model).map(nameOf),
  ]);
  const message = `Raised the opset from ${from} to ${PER_CHANNEL_OPSET}, for a scale for each channel.`;
  return [{ code: 'RAISE_OPSET', message, nodes: [...nodes] }];
}

/** Rewrites the model in place. */
export function toFloatModel(model: Model, given: RewriteOptions): Change[] {
  refuseConverted(model);
  const options = { ...given, precision: 'fp32', kernels: 'none', target: 'file' } as const;
  // Weights that are to be replaced cannot be inputs too.
  model.irVersion = Math.max(model.irVersion, ITS_IR_VERSION);
  model.graph.inputs = fedInputs(model.graph);
  const changes = [...runPasses(model, options), ...expandFused(model)];
  checkWeights(model);
  changes.push(...raiseOpset(model, options));
  prune(model);
  return changes;
}
