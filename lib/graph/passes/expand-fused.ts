// Before: FusedConv, QuickGelu, or QLinearSigmoid and its like
// After:  the standard nodes that they stand for
//
// ONNX Runtime's tools write these into files, where they hide the activations that a family is
// recognised by. A FusedConv would even pass for raw logits. The runtime fuses them again.
import type { Change } from '../../base/types';
import { Builder, float } from '../../onnx/build';
import { attribute, type Model, type Node } from '../../onnx/ir';
import { rewriteNodes } from '../../onnx/rewrite';
import { Scope } from '../../onnx/scope';
import { decodingOf } from '../analysis/coarse-rounding';
import { isConv } from '../analysis/convs';
import { report } from '../edit/change';
import { expandQuantised, isFusedQuantised } from '../edit/expand-quantised';

/** The attributes that each activation has in `activation_params`. */
const PARAMETERS = new Map([
  ['Relu', []],
  ['Sigmoid', []],
  ['Tanh', []],
  ['LeakyRelu', ['alpha']],
  ['HardSigmoid', ['alpha', 'beta']],
]);

function expandConv(node: Node, builder: Builder): boolean {
  const op = attribute(node, 'activation', 'string') ?? '';
  const [names, values] = [
    PARAMETERS.get(op),
    attribute(node, 'activation_params', 'floats') ?? [],
  ];
  if (names?.length !== values.length) return false;
  const own = [...node.attributes].filter(([name]) => !name.startsWith('activation'));
  const conv = builder.value('Conv', node.inputs.slice(0, 3), Object.fromEntries(own));
  const addend = node.inputs[3];
  const inputs = [addend ? builder.value('Add', [conv, addend]) : conv];
  const attributes = new Map(names.map((name, i) => [name, float(values[i]!)]));
  Object.assign(node, { op, domain: '', inputs, attributes });
  return true;
}

function expandSilu(node: Node, builder: Builder): boolean {
  if (attribute(node, 'alpha', 'float') !== 1) return false;
  const inputs = [...node.inputs, builder.value('Sigmoid', node.inputs)];
  Object.assign(node, { op: 'Mul', domain: '', inputs, attributes: new Map() });
  return true;
}

/** Only the nodes ahead of the first layer and behind the last ones say what a model is. */
function expandQuantisedEnds(model: Model): Node[] {
  const { graph } = model;
  if (!graph.nodes.some(isFusedQuantised)) return [];
  const scope = new Scope(model);
  const start = scope.upstream([graph.nodes.find(isConv)?.inputs[0]]);
  const ends = new Set([...start, ...decodingOf(scope)]);
  const fused = [...ends].filter(isFusedQuantised);
  if (fused.length > 0) graph.nodes = expandQuantised(scope, ends, new Builder(model));
  return fused;
}

export function expandFused(model: Model): Change[] {
  if (!model.opsets.has('com.microsoft')) return [];
  const inFloats = rewriteNodes(model, (node, _, builder) => {
    if (node.domain !== 'com.microsoft') return false;
    if (node.op === 'FusedConv') return expandConv(node, builder);
    return node.op === 'QuickGelu' && expandSilu(node, builder);
  });
  const message = "Spelt out ONNX Runtime's fused operators, so that the model can be recognised.";
  return report('EXPAND_FUSED', message, [...inFloats, ...expandQuantisedEnds(model)]);
}
