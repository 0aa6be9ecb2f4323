// What a file may hold of halfbox's own domain: the released operators, at a version that we know.
import type * as Proto from 'onnx-buf';
import { HalfboxError } from '../../base/errors';
import { describe } from '../../base/invalid';
import { graphsAndBodies } from '../../onnx/function-bodies';
import { allGraphs, DOMAIN, type Model, nameOf, type Node, OPSET } from '../../onnx/ir';
import type { PassOptions } from './pass';

/** docs/operators.md specifies these. The private ones trust what the passes give them. */
const RELEASED = ['NonMaxSuppression', 'Resize', 'HardSigmoid', 'HardSwish', 'Detect', 'Letterbox'];

/** A function's default for an attribute may be a graph, which is never decoded. */
const inDefaults = (attributes: Proto.AttributeProto[]): Pick<Node, 'domain' | 'op'>[] =>
  attributes
    .flatMap(({ g }) => g?.node ?? [])
    .flatMap(({ domain, opType, attribute }) => [{ domain, op: opType }, ...inDefaults(attribute)]);

/** Wherever they stand: in the graph, in a subgraph, or in a function that was not inlined. */
export function ourOperatorsIn(model: Model): string[] {
  const nodes = [
    ...graphsAndBodies(model).flatMap((graph) => graph.nodes),
    ...model.functions.flatMap(({ source }) => inDefaults(source.attributeProto)),
  ];
  return nodes.filter(({ domain }) => domain === DOMAIN).map(({ op }) => op);
}

/** The runtime's API cannot show these to an operator, which would take them for absent. */
function checkAttributeKinds(model: Model): void {
  for (const node of allGraphs(model.graph).flatMap(({ nodes }) => nodes)) {
    if (node.domain !== DOMAIN) continue;
    for (const [name, { kind }] of node.attributes) {
      if (!['tensor', 'graph', 'other'].includes(kind)) continue;
      const message = `The attribute ${describe(name)} of ${describe(nameOf(node))} is not a number, a list of numbers or text.`;
      throw new HalfboxError('INVALID_MODEL', `${message} Convert the model again.`);
    }
  }
}

export function checkOurOperators(model: Model, { target, kernels }: PassOptions): void {
  const used = ourOperatorsIn(model);
  // The runtime lists every registered domain in a file that it saves, and an unused one at 1000.
  if (used.length === 0) return;
  const version = model.opsets.get(DOMAIN) ?? OPSET;
  if (version > OPSET) {
    const message = `The model uses version ${version} of the halfbox operators, and this halfbox has version ${OPSET}.`;
    throw new HalfboxError('UNSUPPORTED_MODEL', `${message} Upgrade halfbox.`);
  }
  const unreleased = used.find((op) => !RELEASED.includes(op));
  if (unreleased !== undefined) {
    const message = `The model uses ${describe(unreleased)}, which is not a released halfbox operator.`;
    throw new HalfboxError('UNSUPPORTED_MODEL', `${message} Use the file that it was made from.`);
  }
  checkAttributeKinds(model);
  if (target === 'file' && kernels === 'none') {
    const message =
      "The model already has halfbox's operators. Convert the file that it was made from.";
    throw new HalfboxError('UNSUPPORTED_OPTION', message);
  }
}
