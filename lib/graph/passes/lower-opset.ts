// Before: an opset that the runtime refuses
// After:  the runtime's own opset, where every node means the same in it
import { HalfboxError } from '../../base/errors';
import { describe } from '../../base/invalid';
import type { Change } from '../../base/types';
import { type Model, nameOf, type Node } from '../../onnx/ir';
import { NEWEST_KNOWN_OPSET, revisionsBetween } from '../../onnx/revisions';
import { Scope } from '../../onnx/scope';
import type { PassOptions } from './pass';

/** What the node has that the older opset lacks, as the end of a sentence. */
function findNovelty(scope: Scope, node: Node, older: number, newer: number): string | undefined {
  const types = [...node.inputs, ...node.outputs].map((name) => scope.type(name));
  for (const added of revisionsBetween(node.op, older, newer)) {
    if (!added) return 'is new or has changed its meaning';
    const name = added.attributes.find((each) => node.attributes.has(each));
    if (name) return `has the attribute ${name}, which is new or has changed`;
    if (added.types.some((type) => types.includes(type))) return 'has a type that is new to it';
  }
  return undefined;
}

export function lowerOpset(model: Model, { runtime }: PassOptions): Change[] {
  const from = model.opsets.get('') ?? 0;
  if (!runtime || from <= runtime.opset) return [];
  const { version, opset } = runtime;
  const refuse = (reason: string): HalfboxError =>
    new HalfboxError(
      'UNSUPPORTED_MODEL',
      `The model has opset ${from}, but ONNX Runtime ${version} loads opsets up to ${opset}. ` +
        `${reason} Export the model again with opset ${opset} or lower.`,
    );
  if (from > NEWEST_KNOWN_OPSET)
    throw refuse(`halfbox does not know what the opsets after ${NEWEST_KNOWN_OPSET} changed.`);
  if (model.functions.some(({ opsets }) => (opsets.get('') ?? 0) > opset))
    throw refuse('halfbox cannot lower the opset of its functions.');
  for (const { scope, node } of new Scope(model).findNodes(({ domain }) => domain === '')) {
    const novelty = findNovelty(scope, node, opset, from);
    if (novelty) throw refuse(`Its ${node.op} node ${describe(nameOf(node))} ${novelty} since.`);
  }
  model.opsets.set('', opset);
  const message = `Lowered the opset from ${from} to ${opset}, the newest that ONNX Runtime ${version} loads. Every node means the same there.`;
  return [{ code: 'LOWER_OPSET', message, nodes: [] }];
}
