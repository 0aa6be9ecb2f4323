// halfbox's convolution is for ordinary tensors. Winograd's method spreads a NaN over a whole tile
// and turns an infinity into one, features in fp16 can overflow, and the private operators refuse
// some shapes that Conv takes. Such a run goes to the same model on the runtime's own Conv, which is
// loaded when it is first needed.
import type { Tensor } from 'onnxruntime-common';
import { codeOf, messageOf } from '../base/errors';
import { versionOf } from '../base/file-version';
import type { Change } from '../base/types';
import type { PassOptions } from '../graph/passes/pass';
import { forSession } from '../loader/client';
import { DOMAIN } from '../onnx/ir';
import type { Feed, RunSettings } from '../runtime/addon';
import { isOverflow } from '../runtime/overflow';
import { Session } from '../runtime/session';
import type { SessionSetup } from '../runtime/settings';
import { type Fetches, TensorRunner } from '../runtime/tensor-runner';
import { isOrtFormat, readOrtFormat } from './session-ort-format';

/** A path, or bytes that are private. */
type Source = string | Uint8Array;

interface Graph {
  runner: TensorRunner;
  changes: Change[];
}

async function loadGraph(
  source: Source,
  options: PassOptions,
  setup: SessionSetup,
): Promise<Graph> {
  const prepared = isOrtFormat(source, setup.settings)
    ? { bytes: await readOrtFormat(source, options), changes: [] }
    : await forSession('prepare', source, options, { files: setup.settings.externalFiles });
  const session = await Session.load(prepared, setup);
  const runner = new TensorRunner(session, setup.provider.name === 'cpu');
  return { runner, changes: prepared.changes };
}

/** The runtime names the node that failed, and those that the passes add have our prefix. */
const needsPlainGraph = (error: unknown): boolean =>
  codeOf(error) === 'NOT_FINITE' || messageOf(error).includes(`Name:'${DOMAIN}/`);

export class SessionGraphs {
  /** Gives nothing if the model's file has since changed or gone. */
  #loadPlain: (() => Promise<Graph | undefined>) | undefined;
  #plain: Promise<Graph | undefined> | undefined;
  /** Takes every run once one has overflowed, as the next is then likely to. */
  #lasting: TensorRunner | undefined;
  readonly #pending = new Set<Promise<unknown>>();

  private constructor(readonly main: Graph) {}

  static async load(
    source: Source,
    options: PassOptions,
    setup: SessionSetup,
  ): Promise<SessionGraphs> {
    const [version, main] = await Promise.all([
      versionOf(source),
      loadGraph(source, options, setup),
    ]);
    const graphs = new SessionGraphs(main);
    if (!main.changes.some(({ code }) => code === 'BLOCK_CONVOLUTIONS')) return graphs;
    const plain = { ...options, provider: { ...options.provider, ownConvolution: false } };
    const unprofiled = { ...setup, settings: { ...setup.settings, profilePrefix: undefined } };
    graphs.#loadPlain = async () =>
      version && version === (await versionOf(source))
        ? loadGraph(source, plain, unprofiled)
        : undefined;
    return graphs;
  }

  run(feeds: Feed[], fetches: Fetches, settings: RunSettings): Promise<Record<string, Tensor>> {
    const { runner } = this.main;
    const loadPlain = this.#loadPlain;
    if (!loadPlain || this.#lasting) return (this.#lasting ?? runner).run(feeds, fetches, settings);
    const running = runner
      .run(feeds, fetches, { ...settings, tentative: true })
      .catch(async (error: unknown) => {
        if (!needsPlainGraph(error)) throw error;
        const plain = await (this.#plain ??= loadPlain().catch(() => undefined));
        if (isOverflow(error)) this.#lasting = plain?.runner;
        return (plain?.runner ?? runner).run(feeds, fetches, settings);
      })
      .finally(() => this.#pending.delete(running));
    this.#pending.add(running);
    return running;
  }

  /** Waits for pending runs, any of which may yet need either graph. */
  async release(): Promise<void> {
    await Promise.allSettled(this.#pending);
    await this.main.runner.session.release();
    await (await this.#plain)?.runner.session.release();
    this.#loadPlain = undefined;
  }
}
