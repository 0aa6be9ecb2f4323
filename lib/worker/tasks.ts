import { dirname } from 'node:path';
import { compileDetector, type CompileOptions } from '../detector/compile';
import type { DetectorPlan } from '../detector/plan';
import { readUserFile } from '../files';
import { decodeModel } from '../graph/decode';
import { encodeModel } from '../graph/encode';
import { prepare } from '../graph/prepare';
import type { Change, GraphOptions } from '../types';

/** An absolute path, or bytes that the worker owns. */
export type Source = string | Uint8Array;

export interface PreparedModel {
  bytes: Uint8Array;
  changes: Change[];
  /** Where the runtime should look for external weights. */
  folder: string | undefined;
}

async function read(source: Source): Promise<{ bytes: Uint8Array; folder: string | undefined }> {
  return typeof source === 'string'
    ? { bytes: await readUserFile('model', source), folder: dirname(source) }
    : { bytes: source, folder: undefined };
}

export const tasks = {
  async prepare(source: Source, options: GraphOptions): Promise<PreparedModel> {
    const { bytes, folder } = await read(source);
    const model = await decodeModel(bytes);
    const changes = prepare(model, options);
    return { bytes: changes.length > 0 ? await encodeModel(model) : bytes, changes, folder };
  },

  async compile(
    source: Source,
    options: CompileOptions,
  ): Promise<PreparedModel & { plan: DetectorPlan }> {
    const { bytes, folder } = await read(source);
    const model = await decodeModel(bytes);
    const { plan, changes } = compileDetector(model, options);
    return { bytes: await encodeModel(model), changes, folder, plan };
  },
};

export type Tasks = typeof tasks;

export interface Request {
  task: keyof Tasks;
  source: Source;
  options: unknown;
}

export type Reply = { result: PreparedModel } | { code: string; message: string };
