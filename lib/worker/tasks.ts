import { compileDetector, type CompileOptions } from '../detector/compile';
import type { DetectorPlan } from '../detector/plan';
import { encodeModel } from '../graph/io/encode';
import { type ModelFile, readModel, type Source } from '../graph/io/read-model';
import { prepare } from '../graph/prepare';
import type { DeviceGraphOptions } from '../graph-options';
import type { Change } from '../types';

export interface PreparedModel {
  bytes: Uint8Array;
  changes: Change[];
  weightFiles: string[];
  /** Where the runtime should look for weights that are too large to be inside `bytes`. */
  folder: string | undefined;
}

async function finish(file: ModelFile, changes: Change[], isNew: boolean): Promise<PreparedModel> {
  const { model, weights } = file;
  const bytes = isNew || weights.paths.length > 0 ? await encodeModel(model) : file.bytes;
  const folder = weights.inlined ? undefined : file.folder;
  return { bytes, changes, weightFiles: weights.paths, folder };
}

export const tasks = {
  async prepare(source: Source, options: DeviceGraphOptions): Promise<PreparedModel> {
    const file = await readModel(source);
    const changes = prepare(file.model, options);
    return finish(file, changes, changes.length > 0);
  },

  async compile(
    source: Source,
    options: CompileOptions,
  ): Promise<PreparedModel & { plan: DetectorPlan }> {
    const file = await readModel(source);
    const { plan, changes } = compileDetector(file.model, options, file.folder);
    return { ...(await finish(file, changes, true)), plan };
  },
};

export type Tasks = typeof tasks;

export interface Request {
  task: keyof Tasks;
  source: Source;
  options: unknown;
}
