import { recordSideFiles, type SideFiles } from '../base/side-files';
import type { Change } from '../base/types';
import type * as Compile from '../compile/compile';
import type * as Drafts from '../compile/drafts';
import type { DetectorPlan } from '../compile/plan';
import type { PassOptions } from '../graph/passes/pass';
import { runPasses } from '../graph/passes/run';
import { decodeModel } from '../onnx/io/decode';
import { encodeModel } from '../onnx/io/encode';
import { MAX_INLINED_BYTES, pastLimit } from '../onnx/io/limits';
import { type ModelFile, readModel, type Source } from '../onnx/io/read-model';
import type { Tap } from '../quantise/probe';
import type { Statistics } from '../quantise/statistics';
import type * as Quantising from '../quantise/steps';
import { runtimeLimits } from '../runtime/limits';
import type { Origin } from './cache/origin';
import { addSideFiles, readWithOrigin } from './cache/record-origin';

/* eslint-disable @typescript-eslint/no-require-imports -- a session needs no family */
const compiler = (): typeof Compile => require('../compile/compile') as typeof Compile;
const drafter = (): typeof Drafts => require('../compile/drafts') as typeof Drafts;
const quantiser = (): typeof Quantising => require('../quantise/steps') as typeof Quantising;
/* eslint-enable @typescript-eslint/no-require-imports */

export interface PreparedModel {
  bytes: Uint8Array;
  changes: Change[];
  weightFiles: string[];
  /** Where the runtime should look for weights that are too large to be inside `bytes`. */
  folder: string | undefined;
  /** Only for the cache. */
  origin?: Origin | undefined;
}

export interface Probe {
  bytes: Uint8Array;
  plan: DetectorPlan;
  taps: Tap[];
  /** The files beside the model that describe it. */
  sideFiles: string[];
}

/** For a model that is given as bytes, with the folder that it came from. */
type InFolder = Compile.CompileOptions & { folder: string | undefined };

type Read = ModelFile & { origin?: Origin };

const read = (source: Source, isCached: boolean): Promise<Read> =>
  isCached ? readWithOrigin(source) : readModel(source);

async function finish(file: Read, changes: Change[], isNew: boolean): Promise<PreparedModel> {
  const { model, weights } = file;
  const bytes = isNew || weights.changedModel ? await encodeModel(model) : file.bytes;
  const folder = weights.inlined ? undefined : file.folder;
  const origin = file.origin && { ...file.origin, isUnchanged: bytes === file.bytes };
  return { bytes, changes, weightFiles: weights.paths, folder, origin };
}

export const jobs = {
  async prepare(source: Source, options: PassOptions, isCached = false): Promise<PreparedModel> {
    const file = await read(source, isCached);
    const changes = runPasses(file.model, { runtime: runtimeLimits(), ...options });
    return finish(file, changes, changes.length > 0);
  },

  async compile(
    source: Source,
    options: Compile.CompileOptions,
    isCached = false,
  ): Promise<PreparedModel & { plan: DetectorPlan }> {
    const file = await read(source, isCached);
    const limited = { runtime: runtimeLimits(), ...options };
    const sideFiles: SideFiles = new Map();
    const { plan, changes } = recordSideFiles(sideFiles, () =>
      compiler().compileDetector(file.model, limited, file.folder),
    );
    if (file.origin) addSideFiles(file.origin, sideFiles);
    return { ...(await finish(file, changes, true)), plan };
  },

  async draft(source: Source, options: Compile.CompileOptions): Promise<Drafts.Drafts> {
    const { model, folder } = await readModel(source);
    return drafter().draftDescriptions(model, { runtime: runtimeLimits(), ...options }, folder);
  },

  /** The first of quantisation's three jobs. The other two take its bytes. */
  async widen(source: Source, options: Compile.CompileOptions): Promise<PreparedModel> {
    const file = await readModel(source);
    if (!file.weights.inlined)
      throw pastLimit('has too many bytes of weights to become one file', MAX_INLINED_BYTES);
    const changes = quantiser().toFloatModel(file.model, { runtime: runtimeLimits(), ...options });
    return { ...(await finish(file, changes, true)), folder: file.folder };
  },

  async probe(source: Source, options: InFolder): Promise<Probe> {
    const { model } = await readModel(source);
    const consulted: SideFiles = new Map();
    const probe = recordSideFiles(consulted, () =>
      quantiser().toProbe(model, options, options.folder),
    );
    const sideFiles = [...consulted].flatMap(([path, bytes]) => (bytes ? path : []));
    return { ...probe, sideFiles, bytes: await encodeModel(model) };
  },

  async quantise(
    source: Source,
    {
      statistics,
      plan,
      folder,
      ...options
    }: InFolder & { statistics: Statistics; plan: DetectorPlan },
  ): Promise<{ bytes: Uint8Array; changes: Change[]; warnings: string[] }> {
    const { model } = await readModel(source);
    const changes = quantiser().quantiseModel(model, statistics);
    const bytes = await encodeModel(model);
    const warnings = quantiser().compareReading(await decodeModel(bytes), plan, options, folder);
    return { bytes, changes, warnings };
  },
};

export type Jobs = typeof jobs;

export interface Request {
  job: keyof Jobs;
  source: Source;
  options: unknown;
  /** Whether the result must tell its origin. */
  isCached?: boolean;
}
