import type { Change } from '../base/types';
import { compileDetector, type CompileOptions } from '../compile/compile';
import { draftDescriptions, type Drafts } from '../compile/drafts';
import type { DetectorPlan } from '../compile/plan';
import type { PassOptions } from '../graph/passes/pass';
import { runPasses } from '../graph/passes/run';
import { encodeModel } from '../onnx/io/encode';
import { type ModelFile, readModel, type Source } from '../onnx/io/read-model';
import { runtimeLimits } from '../runtime/limits';

export interface PreparedModel {
  bytes: Uint8Array;
  changes: Change[];
  weightFiles: string[];
  /** Where the runtime should look for weights that are too large to be inside `bytes`. */
  folder: string | undefined;
}

async function finish(file: ModelFile, changes: Change[], isNew: boolean): Promise<PreparedModel> {
  const { model, weights } = file;
  const bytes = isNew || weights.changedModel ? await encodeModel(model) : file.bytes;
  const folder = weights.inlined ? undefined : file.folder;
  return { bytes, changes, weightFiles: weights.paths, folder };
}

export const jobs = {
  async prepare(source: Source, options: PassOptions): Promise<PreparedModel> {
    const file = await readModel(source);
    const changes = runPasses(file.model, { runtime: runtimeLimits(), ...options });
    return finish(file, changes, changes.length > 0);
  },

  async compile(
    source: Source,
    options: CompileOptions,
  ): Promise<PreparedModel & { plan: DetectorPlan }> {
    const file = await readModel(source);
    const limited = { runtime: runtimeLimits(), ...options };
    const { plan, changes } = compileDetector(file.model, limited, file.folder);
    return { ...(await finish(file, changes, true)), plan };
  },

  async draft(source: Source, options: CompileOptions): Promise<Drafts> {
    const { model, folder } = await readModel(source);
    return draftDescriptions(model, { runtime: runtimeLimits(), ...options }, folder);
  },
};

export type Jobs = typeof jobs;

export interface Request {
  job: keyof Jobs;
  source: Source;
  options: unknown;
}
