// Before: int8 features ─▶ DequantizeLinear ─▶ MaxPool, from opset 21 on
// After:  the same ─▶ QuantizeLinear ─▶ DequantizeLinear, a pair that rounds nothing
//
// The runtime adds such pairs itself, and gives its QuantizeLinear the attribute output_dtype.
// On x86 it then turns int8 pairs into uint8, leaves the attribute, and refuses its own graph.
import type { Change } from '../../base/types';
import { Builder } from '../../onnx/build';
import {
  attribute,
  DataType,
  elementCount,
  isStandard,
  type Model,
  type Node,
} from '../../onnx/ir';
import type { Scope } from '../../onnx/scope';
import { isQuantise } from '../analysis/convs';
import { type Flow, flowOf } from '../analysis/flow';
import { report } from '../edit/change';

const FIRST_OPSET_WITH_OUTPUT_TYPE = 21;
/** The nodes that the runtime carries a pair across. Their outputs are some of their inputs. */
const CROSSED = ['MaxPool', 'Reshape', 'Transpose', 'Squeeze', 'Unsqueeze', 'Slice'];

const isSigned = (scope: Scope, node: Node): boolean =>
  scope.type(node.inputs[2]) === DataType.int8;

function dequantisesSignedFeatures(scope: Scope, node: Node): boolean {
  const scale = scope.constant(node.inputs[1]);
  return (
    isStandard(node, 'DequantizeLinear') &&
    isSigned(scope, node) &&
    !scope.constant(node.inputs[0]) &&
    !!scale &&
    elementCount(scale.dims) === 1
  );
}

function repairGraph(flow: Flow, scope: Scope, builder: Builder): Node[] {
  const repaired: Node[] = [];
  const parameters = new Map<string | undefined, string[]>();
  scope.graph.nodes = scope.graph.nodes.flatMap((node) => {
    const [output = ''] = node.outputs;
    if (dequantisesSignedFeatures(scope, node)) parameters.set(output, node.inputs.slice(1));
    // The zero point says the same.
    const namesType = attribute(node, 'output_dtype', 'int') === DataType.int8;
    if (isQuantise(node) && isSigned(scope, node) && namesType) {
      node.attributes.delete('output_dtype');
      repaired.push(node);
    }
    const inherited = isStandard(node, ...CROSSED) && parameters.get(node.inputs[0]);
    if (!inherited || (flow.readers(output).every(isQuantise) && !flow.isReturned(output)))
      return [node];
    const unrounded = builder.name(output);
    node.outputs = node.outputs.with(0, unrounded);
    const quantised = builder.value('QuantizeLinear', [unrounded, ...inherited]);
    builder.node('DequantizeLinear', [quantised, ...inherited], [output]);
    parameters.set(output, inherited);
    repaired.push(node);
    return [node, ...builder.take()];
  });
  return repaired;
}

export function repairSignedQuantisation(model: Model): Change[] {
  if ((model.opsets.get('') ?? 0) < FIRST_OPSET_WITH_OUTPUT_TYPE) return [];
  const flow = flowOf(model);
  const builder = new Builder(model);
  const repaired = flow.root.all().flatMap((scope) => repairGraph(flow, scope, builder));
  const message =
    "Spelt out the int8 quantisation of these nodes, on which ONNX Runtime's optimiser fails.";
  return report('REPAIR_QUANTISATION', message, repaired);
}
