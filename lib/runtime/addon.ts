import { join } from 'node:path';
import { isInArchive } from '../base/asar';
import { codeOf, type ErrorCode, HalfboxError, messageOf } from '../base/errors';
import type { Floats } from '../base/types';
import { PACKAGE_ROOT } from './library';

interface LogSettings {
  logName?: string;
  logSeverity?: number;
  logVerbosity?: number;
  config: [string, string][];
}

export interface ProviderSettings {
  name: string;
  options: [string, string][];
  /** For those that take one number in place of options: DirectML's adapter, or CoreML's flags. */
  argument?: number;
  /** For CUDA, halfbox's operators. For DirectML, the library that comes with the runtime. */
  libraryPath?: string;
  /** Starts the message of a failure to add it. */
  remedy: string;
}

export interface SessionSettings extends LogSettings {
  intraOpThreads?: number;
  interOpThreads?: number;
  optimizationLevel?: number;
  memoryArena: boolean;
  memoryPattern: boolean;
  parallel: boolean;
  optimizedModelPath?: string;
  profilePrefix?: string;
  freeDimensions: [string, number][];
  /** In the order in which they may claim nodes. The CPU takes the rest. */
  providers: ProviderSettings[];
  /** Weights files by the paths that the model has for them. The bytes must be private. */
  externalFiles: [string, Uint8Array][];
  recordsPlacement: boolean;
}

export interface PlacedNode {
  /** The runtime's name for it. */
  provider: string;
  domain: string;
  op: string;
}

export interface Adapter {
  name: string;
  /** It runs shaders on the CPU, far more slowly than the CPU provider runs the model. */
  isSoftware: boolean;
}

export interface CudaDriver {
  /** The newest CUDA that it serves, such as 13000. Zero if there is no driver. */
  version: number;
  /** The driver's own number for why it cannot start, or zero. */
  error: number;
  /** Of each GPU, such as 75. */
  computeCapabilities: number[];
}

export interface RunSettings extends LogSettings {
  terminate?: boolean;
  /** Untimed runs on the same feeds, which bring them into the cache of the session's core. */
  warmUpRuns?: number;
  /** For each fetch, where to write it. If one does not fit, the run is repeated without any. */
  targets?: (Target | undefined)[];
  /**
   * For a run that another graph can take over. It logs no failure, and fails at once with the code
   * NOT_FINITE if a feed holds NaN or an infinity.
   */
  tentative?: boolean;
}

/** Types are ONNX's TensorProto.DataType numbers. */
export interface Feed {
  name: string;
  type: number;
  dims: readonly number[];
  data: Uint8Array | readonly string[];
  /** Read in place. Only for bytes that are private, or that pass `canLend`. */
  lent?: boolean;
}

/** Its bytes are lent, as a feed's may be. */
export interface Target {
  type: number;
  dims: readonly number[];
  data: Uint8Array;
}

export interface Output {
  type: number;
  dims: number[];
  /** Not to be read if the output is `inPlace`, in its target. */
  data: ArrayBuffer | string[];
  inPlace?: boolean;
}

export interface Port {
  name: string;
  /** Absent for a sequence or a map. */
  type?: number;
  shape: (number | string)[];
}

export interface Ports {
  inputs: Port[];
  outputs: Port[];
}

export interface RunResult {
  outputs: Output[];
  /** Spent inside the runtime, without waiting or copying. */
  milliseconds: number;
}

/** Owns threads, on which it starts loads, runs and the release in the order of the calls. */
export interface SessionHandle {
  probeCuda(): Promise<CudaDriver>;
  listAdapters(): Promise<Adapter[]>;
  /** `runtimeLogSeverity` counts only for the first load of a process. */
  load(
    libraryPath: string,
    model: Uint8Array,
    settings: SessionSettings,
    runtimeLogSeverity: number,
  ): Promise<Ports & { placement: PlacedNode[] }>;
  /** Copies the feeds that are not lent before it returns. */
  run(id: number, feeds: Feed[], fetches: readonly string[], run: RunSettings): Promise<RunResult>;
  cancel(id: number): void;
  endProfiling(): void;
  release(): Promise<void>;
}

export interface Addon {
  SessionHandle: new (threads: number) => SessionHandle;
  /** By the runtime's names for them. */
  builtInProviders(libraryPath: string): string[];
  stopThreads(): void;
  /** Whether a lent ArrayBuffer's memory outlasts a transfer. */
  canPin: boolean;
  copyToFresh(target: Uint8Array, source: Uint8Array, spendsSource?: boolean): Uint8Array;
  instructionSets(): { name: string; supported: boolean }[];
  getInstructionSet(): string;
  hasFastInt16(instructionSet: string): boolean;
  setInstructionSet(name: string): void;
  nms(
    boxes: Floats,
    scores: Floats,
    classIds: Int32Array | undefined,
    maxDetections: number,
    iouThreshold: number,
    scoreThreshold: number | undefined,
  ): Int32Array;
  rotatedNms: Addon['nms'];
  resize(
    input: Floats,
    inputDims: readonly number[],
    output: Floats,
    outputDims: readonly number[],
    mode: string,
    coordinates: string,
    rounding: string,
  ): void;
  hardSigmoid(input: Floats, output: Floats, alpha: number, beta: number): void;
}

function remedy(): string {
  if (isInArchive(PACKAGE_ROOT))
    return 'Package the app with every .node file unpacked from its asar.';
  return (
    `Build it with "npx node-gyp rebuild" in ${PACKAGE_ROOT}, which needs a C++17 compiler and Python. ` +
    'A bundler must leave halfbox external.'
  );
}

let loaded: Addon | undefined;

export function addon(): Addon {
  if (loaded) return loaded;
  try {
    // File tracers, such as that of Next.js, find the addon only if this is one expression.
    // eslint-disable-next-line @typescript-eslint/no-require-imports -- it ships no types
    loaded = (require('node-gyp-build') as (root: string) => Addon)(join(__dirname, '..', '..'));
  } catch (cause) {
    throw new HalfboxError(
      'ADDON_UNAVAILABLE',
      `Cannot load halfbox's native addon for ${process.platform} ${process.arch}. ${remedy()} ` +
        `The loader said: ${messageOf(cause).trim()}`,
      { cause },
    );
  }
  // process.exit() skips Node's cleanup hooks, and would destroy the runtime under a running job.
  process.once('exit', () => loaded?.stopThreads());
  return loaded;
}

export function fromNativeError(error: unknown): HalfboxError {
  if (error instanceof HalfboxError) return error;
  if (error instanceof RangeError) return new HalfboxError('OUT_OF_MEMORY', error.message);
  // N-API's own complaints, such as "A number was expected", carry no code.
  return new HalfboxError((codeOf(error) ?? 'INVALID_ARGUMENT') as ErrorCode, messageOf(error));
}

export function callNative<T>(call: (native: Addon) => T): T {
  try {
    return call(addon());
  } catch (error) {
    throw fromNativeError(error);
  }
}
