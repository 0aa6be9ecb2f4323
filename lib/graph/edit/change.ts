import type { KnownChangeCode } from '../../base/known-names';
import type { Change } from '../../base/types';
import { nameOf, type Node } from '../../onnx/ir';

/** One change that lists the nodes, or none if there are none. */
export function report(code: KnownChangeCode, message: string, nodes: readonly Node[]): Change[] {
  return nodes.length > 0 ? [{ code, message, nodes: nodes.map(nameOf) }] : [];
}
