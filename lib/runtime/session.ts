import { onAbort, throwIfAborted } from '../base/abort';
import type { HalfboxError } from '../base/errors';
import {
  addon,
  type Feed,
  fromNativeError,
  type PlacedNode,
  type Ports,
  type RunResult,
  type RunSettings,
  type SessionHandle,
} from './addon';
import { runtimeLogSeverity } from './environment';
import { runtimeLibraryPath } from './library';
import type { Provider } from './providers/provider';
import type { SessionSetup } from './settings';

function failureOn(provider: Provider, thrown: unknown): HalfboxError {
  const error = fromNativeError(thrown);
  return provider.explain?.(error) ?? error;
}

/** The one way into the runtime, under both InferenceSession and Detector. */
export class Session {
  readonly #handle: SessionHandle;
  readonly #provider: Provider;
  readonly ports: Ports;
  /** Which provider runs each node. It is empty unless the settings have `recordsPlacement`. */
  readonly placement: readonly PlacedNode[];
  #lastRunId = 0;
  #released: Promise<void> | undefined;

  private constructor(
    handle: SessionHandle,
    provider: Provider,
    ports: Ports,
    placement: PlacedNode[],
  ) {
    this.#handle = handle;
    this.#provider = provider;
    this.ports = ports;
    this.placement = placement;
  }

  /** The bytes are borrowed until this settles, so they must be private to the caller. */
  static async load(
    { bytes, folder }: { bytes: Uint8Array; folder?: string },
    { provider, checks, settings }: SessionSetup,
    concurrency = 1,
  ): Promise<Session> {
    const config = [...settings.config];
    if (folder) config.unshift(['session.model_external_initializers_file_folder_path', folder]);
    let handle: SessionHandle | undefined;
    try {
      handle = new (addon().SessionHandle)(concurrency);
      for (const checkAvailable of checks) await checkAvailable(handle);
      const { placement, ...ports } = await handle.load(
        runtimeLibraryPath(),
        bytes,
        { ...settings, config },
        runtimeLogSeverity(),
      );
      return new Session(handle, provider, ports, placement);
    } catch (error) {
      await handle?.release();
      throw failureOn(provider, error);
    }
  }

  /** Has copied the feeds that are not lent by the time it returns its promise. */
  async run(
    feeds: Feed[],
    fetches: readonly string[],
    settings: RunSettings = { config: [] },
    signal?: AbortSignal,
  ): Promise<RunResult> {
    throwIfAborted(signal);
    const id = ++this.#lastRunId;
    const stopListening = onAbort(signal, () => this.#handle.cancel(id));
    try {
      const result = await this.#handle.run(id, feeds, fetches, settings);
      throwIfAborted(signal);
      return result;
    } catch (error) {
      throwIfAborted(signal);
      throw failureOn(this.#provider, error);
    } finally {
      stopListening();
    }
  }

  endProfiling(): void {
    try {
      this.#handle.endProfiling();
    } catch (error) {
      throw fromNativeError(error);
    }
  }

  /** Lets the pending runs finish first, unless `concurrency` is above 1. */
  release(): Promise<void> {
    return (this.#released ??= this.#handle.release());
  }
}
