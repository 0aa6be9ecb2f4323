// Before: opset 22 with a MaxPool, or opset 11 with an fp16 Clip
// After:  the same nodes at opset 21 or 12
//
// The CUDA provider has no kernel for those, so the features would go to the CPU and back in the
// middle of the network. It has both one opset away, where the graph means the same. WebGPU's
// provider lacks that MaxPool too.
import type { Change } from '../../base/types';
import { attribute, DataType, isStandard, type Model, type Node } from '../../onnx/ir';
import { type Flow, flowOf } from '../analysis/flow';
import { report } from '../edit/change';

/** From bfloat16 on. Allowing these in more places is most of what opset 22 did. */
const FIRST_NEWER_TYPE = 16;

interface Step {
  to: number;
  gains(flow: Flow, node: Node): boolean;
  differs(flow: Flow, node: Node): boolean;
}

const STEPS: Record<number, Step> = {
  11: {
    to: 12,
    gains: (flow, node) =>
      isStandard(node, 'Clip') && flow.type(node.inputs[0]) === DataType.float16,
    differs: (_, node) => isStandard(node, 'Dropout'),
  },
  22: {
    to: 21,
    gains: (_, node) => isStandard(node, 'MaxPool'),
    differs: (flow, node) =>
      !!attribute(node, 'ceil_mode', 'int') ||
      [...node.inputs, ...node.outputs].some((name) => (flow.type(name) ?? 0) >= FIRST_NEWER_TYPE),
  },
};

export function opsetForCuda(model: Model): Change[] {
  const from = model.opsets.get('') ?? 0;
  const step = STEPS[from];
  if (!step || model.functions.length > 0) return [];
  const flow = flowOf(model);
  const gaining = flow.nodes.filter((node) => step.gains(flow, node));
  if (gaining.length === 0 || flow.nodes.some((node) => step.differs(flow, node))) return [];
  model.opsets.set('', step.to);
  const message = `Changed the opset from ${from} to ${step.to}, where the GPU's provider has a kernel for these.`;
  return report('OPSET_FOR_CUDA', message, gaining);
}
