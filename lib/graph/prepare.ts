import { HalfboxError } from '../errors';
import type { Change, GraphOptions } from '../types';
import { allGraphs, DOMAIN, type Model, OPSET } from './ir';
import { fuseYolortTail } from './passes/fuse-yolort-tail';
import { narrowToFp16 } from './passes/narrow-to-fp16';
import { nmsByClassId } from './passes/nms-by-class-id';
import { replaceKernels } from './passes/replace-kernels';
import { sortNodes } from './passes/sort-nodes';
import { widenClassOffsets } from './passes/widen-class-offsets';
import { widenFp32Operands } from './passes/widen-fp32-operands';
import { widenToFp32 } from './passes/widen-to-fp32';
import { prune } from './prune';

export interface PrepareOptions extends GraphOptions {
  /** Lets inputs and outputs follow `precision`, where a public graph would cast at its edges. */
  retypeInterface?: boolean;
}

function checkOpset(model: Model): void {
  const version = model.opsets.get(DOMAIN) ?? OPSET;
  if (version <= OPSET) return;
  throw new HalfboxError(
    'UNSUPPORTED_MODEL',
    `The model uses version ${version} of the halfbox operators, and this halfbox has version ` +
      `${OPSET}. Upgrade halfbox.`,
  );
}

export function importOurOpset(model: Model): void {
  const used = allGraphs(model.graph).some(({ nodes }) => nodes.some((n) => n.domain === DOMAIN));
  if (used) model.opsets.set(DOMAIN, OPSET);
}

/** Rewrites the model in place, and says what changed. */
export function prepare(model: Model, options: PrepareOptions): Change[] {
  checkOpset(model);
  const { precision, kernels = 'auto', retypeInterface = false } = options;
  const changes: Change[] = [];
  const run = (made: Change[]): void => {
    if (made.length > 0) prune(model);
    changes.push(...made);
  };
  run(sortNodes(model));
  run(kernels === 'none' ? widenClassOffsets(model) : nmsByClassId(model));
  if (precision === 'fp16') run(narrowToFp16(model, retypeInterface));
  if (precision === 'fp32') run(widenToFp32(model, retypeInterface));
  run(widenFp32Operands(model, kernels));
  if (kernels !== 'none') {
    run(fuseYolortTail(model));
    run(replaceKernels(model, kernels));
  }
  importOurOpset(model);
  return changes;
}
