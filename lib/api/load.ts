import { codeOf, HalfboxError } from '../base/errors';
import { versionOf } from '../base/file-version';
import type { ModelInfo, ModelSource, SelectionOptions } from '../base/types';
import { cannotBatch } from '../compile/batch-items';
import { isHubName } from '../hub/location';
import { forSession, resolveModel } from '../loader/client';
import { providersFor } from '../runtime/providers/device';
import { Session } from '../runtime/session';
import { LOG_ONLY_FATAL, toSessionSetup } from '../runtime/settings';
import { answersForEach } from '../serve/batch-check';
import { type Engine, Runner } from '../serve/runner';
import { type ResolvedSelection, resolveSelection } from '../serve/selection';
import { getInstructionSet } from './instruction-sets';
import { selectionOf, type Settings, toCompileOptions } from './options';

export interface Loaded {
  runner: Runner;
  /** What the user set, and that with the defaults. */
  chosen: SelectionOptions;
  selection: ResolvedSelection;
  info: ModelInfo;
}

/** `closing` stops a download. A model that is at hand still loads, so that `ready` resolves. */
export async function load(
  model: ModelSource,
  settings: Settings,
  closing: AbortSignal,
): Promise<Loaded> {
  const fetching = {
    onDownload: settings.onDownload,
    signal: isHubName(model) ? closing : undefined,
  };
  const source = await resolveModel(model, fetching).catch((error: unknown) => {
    throw codeOf(error) === 'ABORTED'
      ? new HalfboxError('CLOSED', 'The detector was closed while its model was downloading.')
      : error;
  });
  return loadFrom(source, settings);
}

async function loadFrom(model: string | Uint8Array, settings: Settings): Promise<Loaded> {
  const { device, concurrency } = settings;
  const chosen = selectionOf(settings);
  const sessionOptions = {
    intraOpNumThreads: settings.threads,
    logSeverityLevel: LOG_ONLY_FATAL,
    executionProviders: providersFor(device),
  } as const;
  const setup = toSessionSetup(sessionOptions, 'detector');
  const instructionSet = getInstructionSet();
  const options = toCompileOptions(settings, instructionSet);
  const [version, compiled] = await Promise.all([
    versionOf(model),
    forSession('compile', model, options),
  ]);
  const { plan, changes } = compiled;
  const selection = resolveSelection(plan, plan.defaults, chosen);
  const loadInFp32 = async (): Promise<Engine> => {
    const overflowed = "The model's values are too large for fp16";
    if (!version || version !== (await versionOf(model)))
      throw new HalfboxError('RUN_FAILED', `${overflowed}. Load it with precision: 'fp32'.`);
    const wide = await forSession('compile', model, { ...options, precision: 'fp32' });
    process.emitWarning(`${overflowed}, so it now runs in fp32.`, {
      code: 'HALFBOX_FP16_OVERFLOW',
    });
    return { session: await Session.load(wide, setup, concurrency), plan: wide.plan };
  };
  const session = await Session.load(compiled, setup, concurrency);
  const runner = new Runner(
    session,
    plan,
    concurrency,
    plan.precision === 'fp16' ? loadInFp32 : undefined,
  );

  const batchSize = plan.batchItems.length;
  if (batchSize > 1 && !(await answersForEach(runner).catch(() => false))) {
    await runner.release();
    if (settings.batchSize)
      throw cannotBatch(batchSize, 'the model does not answer for each image of a batch');
    return loadFrom(model, { ...settings, batchSize: 1 });
  }
  const {
    family,
    task,
    labels,
    geometry: { inputSize },
    precision,
    arithmetic,
    unchangeable: fixedOptions,
    warnings,
  } = structuredClone(plan);
  return {
    runner,
    chosen,
    selection,
    info: {
      family,
      task,
      labels,
      inputSize,
      precision,
      arithmetic,
      device,
      instructionSet,
      batchSize,
      fixedOptions,
      changes,
      warnings,
    },
  };
}
