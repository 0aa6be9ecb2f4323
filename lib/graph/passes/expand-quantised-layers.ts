// Before: QLinearConv ▸ QLinearSigmoid ▸ QLinearMul, as the QOperator format has them
// After:  each between DequantizeLinear and QuantizeLinear, which halfbox's convolution reads
import type { Change } from '../../base/types';
import { Builder, int } from '../../onnx/build';
import { DataType, isStandard, type Model, type Node } from '../../onnx/ir';
import { rewriteNodes } from '../../onnx/rewrite';
import { Scope } from '../../onnx/scope';
import { realValues } from '../analysis/real-values';
import { readWindow } from '../analysis/window';
import { report } from '../edit/change';
import { expandQuantised, isFusedQuantised } from '../edit/expand-quantised';

function expandConv(node: Node, scope: Scope, builder: Builder): boolean {
  if (!isStandard(node, 'QLinearConv') || scope.parent) return false;
  const { inputs } = node;
  const [inputScale, scales, steps] = [1, 4, 8].map((i) => realValues(scope, inputs[i])?.values);
  // Any other stays with the runtime, as it is.
  const isReadable =
    readWindow(node, scope.constant(inputs[3])?.dims.slice(2)) && scope.constant(inputs[3])?.bytes;
  if (!inputScale || !scales || (inputs[8] && !steps) || !isReadable) return false;
  const operands = [
    builder.value('DequantizeLinear', inputs.slice(0, 3)),
    builder.value(
      'DequantizeLinear',
      inputs.slice(3, 6),
      scales.length > 1 ? { axis: int(0) } : {},
    ),
  ];
  if (steps) {
    const bias = Array.from(steps, (step, i) => step * inputScale[0]! * scales[i % scales.length]!);
    operands.push(builder.constant(DataType.float32, [bias.length], bias));
  }
  const sums = builder.value('Conv', operands, Object.fromEntries(node.attributes));
  Object.assign(node, {
    op: 'QuantizeLinear',
    inputs: [sums, ...inputs.slice(6, 8)],
    attributes: new Map(),
  });
  return true;
}

export function expandQuantisedLayers(model: Model): Change[] {
  if (!model.graph.nodes.some((node) => isStandard(node, 'QLinearConv'))) return [];
  const layers = rewriteNodes(model, expandConv);
  if (layers.length === 0) return [];
  const others = model.graph.nodes.filter(isFusedQuantised);
  model.graph.nodes = expandQuantised(new Scope(model), new Set(others), new Builder(model));
  const message = "Spelt out the quantised layers, so that they can run on halfbox's kernels.";
  return report('EXPAND_QUANTISED', message, [...layers, ...others]);
}
