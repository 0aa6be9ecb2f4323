// Before: Concat(boxes, scores) ─▶ QuantizeLinear in steps of 2.5 ─▶ DequantizeLinear
// After:  Concat(boxes, scores)
import { HalfboxError } from '../../base/errors';
import { describe } from '../../base/invalid';
import type { Change } from '../../base/types';
import { Builder } from '../../onnx/build';
import { type Model, nameOf, type Node } from '../../onnx/ir';
import { Scope } from '../../onnx/scope';
import { decodingOf, findCoarseRoundings, stepOf } from '../analysis/coarse-rounding';
import { isDequantise, isQuantise } from '../analysis/convs';
import { report } from '../edit/change';
import { expandQuantised } from '../edit/expand-quantised';

const stepText = (scope: Scope, node: Node): number => Number(stepOf(scope, node)!.toPrecision(3));

/** The QuantizeLinear that this DequantizeLinear undoes. */
function quantiserOf(scope: Scope, node: Node): Node | undefined {
  const source = scope.producer(scope.beforeCasts(node.inputs[0]));
  const isUndone = source && isQuantise(source) && stepOf(scope, source) === stepOf(scope, node);
  return isUndone ? source : undefined;
}

function tooCoarse(scope: Scope, node: Node): HalfboxError {
  const source = scope.producer(node.inputs[0]) ?? node;
  return new HalfboxError(
    'UNSUPPORTED_MODEL',
    `The model's scores are quantised in steps of ${stepText(scope, node)}, which is too coarse ` +
      `to hold a score, and its ${source.op} node ${describe(nameOf(source))} gives them in no ` +
      'other form. Quantise the model again, with the nodes of its head excluded.',
  );
}

export function readAheadOfRounding(model: Model): Change[] {
  if (!model.graph.nodes.some(isDequantise)) return [];
  const original = new Scope(model);
  const nodes = expandQuantised(original, decodingOf(original), new Builder(model));
  const scope = new Scope({ ...model, graph: { ...model.graph, nodes } });
  const { ofScores, beside } = findCoarseRoundings(scope);
  if (!ofScores[0]) return [];
  const fixed = ofScores.find((node) => !quantiserOf(scope, node));
  if (fixed) throw tooCoarse(scope, fixed);

  const message = `Read the head from ahead of its quantisation, whose steps of ${stepText(scope, ofScores[0])} are too coarse for a score.`;
  const pairs = [...ofScores, ...beside].map((node) => [node, quantiserOf(scope, node)] as const);
  const skipped = new Set<Node>();
  for (const [node, quantiser] of pairs) {
    if (!quantiser) continue;
    const inputs = quantiser.inputs.slice(0, 1);
    Object.assign(node, { op: 'Identity', domain: '', inputs, attributes: new Map() });
    skipped.add(quantiser);
  }
  model.graph.nodes = nodes;
  return report('SKIP_ROUNDING', message, [...skipped]);
}
