import { HalfboxError } from '../errors';
import type { DeviceGraphOptions } from '../graph-options';
import type { Change } from '../types';
import { allGraphs, DOMAIN, type Model, OPSET } from './ir';
import { dropBatchNormSpatial } from './passes/drop-batchnorm-spatial';
import { freezeWeights } from './passes/freeze-weights';
import { fuseYolortTail } from './passes/fuse-yolort-tail';
import { useHardActivations } from './passes/hard-activations';
import { inlineFunctions } from './passes/inline-functions';
import { legacyResize } from './passes/legacy-resize';
import { narrowToFp16 } from './passes/narrow-to-fp16';
import { nmsByClassId } from './passes/nms-by-class-id';
import { opsetForCuda } from './passes/opset-for-cuda';
import { removeIdleCasts } from './passes/remove-idle-casts';
import { repairTypes } from './passes/repair-types';
import { replaceKernels } from './passes/replace-kernels';
import { sinkStrayCasts } from './passes/sink-stray-casts';
import { sortNodes } from './passes/sort-nodes';
import { widenCoordinates } from './passes/widen-coordinates';
import { widenToFp32 } from './passes/widen-to-fp32';
import { prune } from './prune';
import { makeNamesUnique } from './unique-names';

export interface PrepareOptions extends DeviceGraphOptions {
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
  const { precision, kernels = 'auto', device = 'cpu', retypeInterface = false } = options;
  const changes = [...inlineFunctions(model), ...sinkStrayCasts(model)];
  makeNamesUnique(model);
  const run = (made: Change[]): void => {
    if (made.length > 0) prune(model);
    changes.push(...made);
  };
  run(sortNodes(model));
  run(freezeWeights(model));
  run(dropBatchNormSpatial(model));
  run(repairTypes(model));
  run(legacyResize(model, options.legacyResize ?? 'onnx', kernels));
  run(useHardActivations(model));
  if (kernels !== 'none') run(nmsByClassId(model));
  if (precision === 'fp16') run(narrowToFp16(model, retypeInterface));
  if (precision === 'fp32') run(widenToFp32(model, retypeInterface));
  if (kernels !== 'none') run(fuseYolortTail(model));
  run(widenCoordinates(model));
  if (kernels !== 'none') run(replaceKernels(model, kernels, device === 'cpu'));
  if (device !== 'cpu') run(opsetForCuda(model));
  // The runtime drops these too, so they are no reason to rewrite a file.
  if (changes.length > 0) run(removeIdleCasts(model));
  importOurOpset(model);
  return changes;
}
