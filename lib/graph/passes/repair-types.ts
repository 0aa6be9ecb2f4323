// Before: Concat(fp16, fp32), Resize with fp16 scales, or a declared type that is not the real one
// After:  Concat(Cast(fp16), fp32), Resize with fp32 scales, and true declarations
//
// The operators' type constraints decide, so no operator is a special case. A mixed node takes the
// wider type, except that a Conv follows its weights.
import type { Change } from '../../base/types';
import type { Model } from '../../onnx/ir';
import { Scope } from '../../onnx/scope';
import { report } from '../edit/change';
import { retype } from '../edit/retype';

export function repairTypes(model: Model): Change[] {
  const { nodes, declarations } = retype(new Scope(model));
  const stale = {
    code: 'REPAIR_DECLARATIONS',
    message: 'Reconciled values with their declared types, which ONNX Runtime insists on.',
    nodes: [...new Set(declarations)],
  };
  const message =
    'Converted inputs where a node mixed fp16 with fp32, or had fp16 that its operator forbids.';
  return [...report('REPAIR_TYPES', message, nodes), ...(stale.nodes.length > 0 ? [stale] : [])];
}
