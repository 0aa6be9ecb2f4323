import { HalfboxError } from '../../base/errors';
import type { Change } from '../../base/types';
import { allGraphs, DOMAIN, type Model, OPSET } from '../../onnx/ir';
import { prune } from '../../onnx/prune';
import { makeNamesUnique } from '../../onnx/unique-names';
import { castToFp16 } from './cast-to-fp16';
import { castToFp32 } from './cast-to-fp32';
import { coordinatesToFp32 } from './coordinates-to-fp32';
import { dropBatchNormSpatial } from './drop-batchnorm-spatial';
import { freezeWeights } from './freeze-weights';
import { fuseYolortPostprocessing } from './fuse-yolort-postprocessing';
import { useHardActivations } from './hard-activations';
import { inlineFunctions } from './inline-functions';
import { legacyResize } from './legacy-resize';
import { nmsByClassId } from './nms-by-class-id';
import { opsetForCuda } from './opset-for-cuda';
import type { DeviceGraphOptions } from './options';
import { removeIdleCasts } from './remove-idle-casts';
import { repairTypes } from './repair-types';
import { replaceKernels } from './replace-kernels';
import { sinkStrayCasts } from './sink-stray-casts';
import { sortNodes } from './sort-nodes';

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
  if (precision === 'fp16') run(castToFp16(model, retypeInterface));
  if (precision === 'fp32') run(castToFp32(model, retypeInterface));
  if (kernels !== 'none') run(fuseYolortPostprocessing(model));
  run(coordinatesToFp32(model));
  if (kernels !== 'none') run(replaceKernels(model, kernels, device === 'cpu'));
  if (device !== 'cpu') run(opsetForCuda(model));
  // The runtime drops these too, so they are no reason to rewrite a file.
  if (changes.length > 0) run(removeIdleCasts(model));
  importOurOpset(model);
  return changes;
}
