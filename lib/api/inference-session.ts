import { isAnyArrayBuffer } from 'node:util/types';
import type { InferenceSession as Ort, Tensor } from 'onnxruntime-common';
import { HalfboxError } from '../base/errors';
import { invalid } from '../base/invalid';
import { boolean, check, choice, integer, object } from '../base/schemas';
import type { Change, DownloadOptions, GraphOptions, ModelSource } from '../base/types';
import { warnerOfUnknown } from '../base/unknown-options';
import { resolveModel } from '../loader/client';
import { SESSION_KEYS, toRunSettings, toSessionSetup } from '../runtime/settings';
import type { Fetches } from '../runtime/tensor-runner';
import { isTensor, toFeed, toMetadata } from '../runtime/tensors';
import { GRAPH_KEYS, toPassOptions } from './graph-options';
import { getInstructionSet } from './instruction-sets';
import { readExternalData } from './session-external-data';
import { SessionFeeds } from './session-feeds';
import { SessionGraphs } from './session-graphs';

interface Options extends Ort.SessionOptions, GraphOptions, DownloadOptions {
  /** With false, `run` borrows its feeds, which must then keep their values until it settles. */
  copyFeeds?: boolean;
}

const warnOfUnknown = warnerOfUnknown([...SESSION_KEYS, ...GRAPH_KEYS, 'copyFeeds']);

/** Returns nothing if the argument is not a list or a map of outputs, and so holds the options. */
function toFetches(argument: unknown, outputNames: readonly string[]): Fetches | undefined {
  if (Array.isArray(argument)) {
    if (argument.length === 0) throw invalid('fetches', 'at least one output', argument);
    return new Map(argument.map((name) => [check('a fetch', choice(outputNames), name), null]));
  }
  const named = Object.entries(argument ?? {}).filter(
    (entry): entry is [string, Tensor | null] =>
      outputNames.includes(entry[0]) && (entry[1] === null || isTensor(entry[1])),
  );
  return named.length > 0 ? new Map(named) : undefined;
}

/** Takes the place of onnxruntime-node's class. It keeps the file's inputs and outputs exactly. */
export class InferenceSession implements Ort {
  readonly inputNames: readonly string[];
  readonly outputNames: readonly string[];
  readonly inputMetadata: readonly Ort.ValueMetadata[];
  readonly outputMetadata: readonly Ort.ValueMetadata[];
  /** What was done to the graph. */
  readonly changes: Change[];
  readonly #graphs: SessionGraphs;
  readonly #feeds: SessionFeeds;
  readonly #logSeverity: number | undefined;
  #released: Promise<void> | undefined;

  private constructor(graphs: SessionGraphs, copyFeeds: boolean, logSeverity: number | undefined) {
    const { session } = graphs.main.runner;
    this.#graphs = graphs;
    this.#logSeverity = logSeverity;
    this.#feeds = new SessionFeeds(!copyFeeds);
    this.changes = graphs.main.changes;
    this.inputMetadata = session.ports.inputs.map(toMetadata);
    this.outputMetadata = session.ports.outputs.map(toMetadata);
    this.inputNames = this.inputMetadata.map(({ name }) => name);
    this.outputNames = this.outputMetadata.map(({ name }) => name);
  }

  static create(model: ModelSource | ArrayBufferLike, options?: Options): Promise<InferenceSession>;
  static create(
    buffer: ArrayBufferLike,
    byteOffset: number,
    byteLength?: number,
    options?: Options,
  ): Promise<InferenceSession>;
  static async create(
    model: ModelSource | ArrayBufferLike,
    ...rest: (number | Options | undefined)[]
  ): Promise<InferenceSession> {
    if (isAnyArrayBuffer(model)) {
      const take = (name: string, max: number): number | undefined =>
        typeof rest[0] === 'number' ? check(name, integer(0, max), rest.shift()) : undefined;
      const offset = take('byteOffset', model.byteLength) ?? 0;
      model = new Uint8Array(model, offset, take('byteLength', model.byteLength - offset));
    }
    const options = (rest.find((argument) => argument !== undefined) ?? {}) as Options;
    const setup = toSessionSetup(options);
    warnOfUnknown(options);
    const device = setup.provider.name;
    if ('device' in options && options.device !== undefined && options.device !== device) {
      throw new HalfboxError(
        'UNSUPPORTED_OPTION',
        "A session has no device option. Set executionProviders, such as ['cuda'].",
      );
    }
    const copyFeeds = check('copyFeeds', boolean, options.copyFeeds ?? true);
    // A graph that the runtime saves is a file, and so may hold only released operators.
    const { optimizedModelPath, optimizationLevel } = setup.settings;
    const isPrivate = !optimizedModelPath && optimizationLevel !== 0;
    const instructionSet = isPrivate ? getInstructionSet() : undefined;
    const passOptions = toPassOptions({ ...options, device }, 'session', instructionSet);
    const [source, externalFiles] = await Promise.all([
      resolveModel(model, { onDownload: options.onDownload }),
      readExternalData(options.externalData),
    ]);
    setup.settings.externalFiles = externalFiles;
    const graphs = await SessionGraphs.load(source, passOptions, setup);
    return new InferenceSession(graphs, copyFeeds, setup.settings.logSeverity);
  }

  run(feeds: Ort.FeedsType, options?: Ort.RunOptions): Promise<Ort.ReturnType>;
  run(
    feeds: Ort.FeedsType,
    fetches: Ort.FetchesType,
    options?: Ort.RunOptions,
  ): Promise<Ort.ReturnType>;
  async run(
    feeds: Ort.FeedsType,
    second?: Ort.FetchesType | Ort.RunOptions,
    third?: Ort.RunOptions,
  ): Promise<Ort.ReturnType> {
    check('feeds', object, feeds);
    const chosen = toFetches(second, this.outputNames);
    const fetches: Fetches = chosen ?? new Map(this.outputNames.map((name) => [name, null]));
    const settings = toRunSettings(((chosen ? third : second) ?? undefined) as Ort.RunOptions);
    // The addon silences a run that it may repeat, unless it can see that details are wanted.
    settings.logSeverity ??= this.#logSeverity;
    const inputs = this.inputNames.map((name) => {
      if (feeds[name] !== undefined) return toFeed(name, feeds[name]);
      throw new HalfboxError('INVALID_ARGUMENT', `input '${name}' is missing in 'feeds'.`);
    });
    this.#checkOpen();
    return this.#feeds.use(inputs, (secured) => this.#graphs.run(secured, fetches, settings));
  }

  /** Waits for pending runs. It can be called again. */
  release(): Promise<void> {
    return (this.#released ??= this.#graphs.release().then(() => this.#feeds.clear()));
  }

  startProfiling(): void {
    // As in onnxruntime-node, profiling starts at load, with the enableProfiling option.
  }

  endProfiling(): void {
    this.#checkOpen();
    this.#graphs.main.runner.session.endProfiling();
  }

  #checkOpen(): void {
    if (this.#released)
      throw new HalfboxError('CLOSED', 'The session has been released. Create a new one.');
  }
}

/** onnxruntime-node's type names, so that annotations survive the change of import. */
// eslint-disable-next-line @typescript-eslint/no-namespace
export declare namespace InferenceSession {
  type SessionOptions = Options;
  type RunOptions = Ort.RunOptions;
  type FeedsType = Ort.FeedsType;
  type FetchesType = Ort.FetchesType;
  type ReturnType = Ort.ReturnType;
  type OnnxValueMapType = Ort.OnnxValueMapType;
  type ValueMetadata = Ort.ValueMetadata;
  type TensorValueMetadata = Ort.TensorValueMetadata;
  type ExecutionProviderConfig = Ort.ExecutionProviderConfig;
}
