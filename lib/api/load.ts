import { codeOf, HalfboxError } from '../base/errors';
import { versionOf } from '../base/file-version';
import type { ModelInfo, ModelSource, SelectionOptions } from '../base/types';
import { cannotBatch } from '../compile/batch-items';
import type { DetectorPlan } from '../compile/plan';
import { isHubName } from '../hub/location';
import { forSession, resolveModel } from '../loader/client';
import { arithmeticOn, poorFitOf } from '../runtime/placement';
import { chooseDevice, providersFor } from '../runtime/providers/device';
import { Session } from '../runtime/session';
import { LOG_ONLY_FATAL, type SessionSetup, toSessionSetup } from '../runtime/settings';
import { hasFp16, isDeviceFault, workingGpus } from '../runtime/survey';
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
  return settings.device === 'auto' ? loadOnBest(source, settings) : loadFrom(source, settings);
}

async function loadOnBest(model: string | Uint8Array, settings: Settings): Promise<Loaded> {
  for await (const device of workingGpus()) {
    try {
      const loaded = await loadFrom(model, { ...settings, device });
      const { session, plan } = loaded.runner;
      if (!poorFitOf(chooseDevice(device).provider, session.placement, plan.arithmetic))
        return loaded;
      await loaded.runner.release();
    } catch (error) {
      if (!isDeviceFault(error)) throw error;
    }
  }
  return loadFrom(model, { ...settings, device: 'cpu' });
}

async function precisionFor({ device, precision }: Settings): Promise<Settings['precision']> {
  if (precision === 'fp32' || (await hasFp16(device))) return precision;
  if (precision === 'auto') return 'fp32';
  const message = `The GPU behind '${device}' has no fp16. Leave precision out, or set it to 'fp32'.`;
  throw new HalfboxError('DEVICE_UNAVAILABLE', message);
}

/** A run that fails for want of memory or of a library says nothing about the model. */
function takesBatches(runner: Runner): Promise<boolean> {
  return answersForEach(runner).catch(async (error: unknown) => {
    if (!isDeviceFault(error)) return false;
    await runner.release();
    throw error;
  });
}

async function loadFrom(model: string | Uint8Array, settings: Settings): Promise<Loaded> {
  const { device, concurrency } = settings;
  const chosen = selectionOf(settings);
  const sessionOptions = {
    intraOpNumThreads: settings.threads,
    logSeverityLevel: LOG_ONLY_FATAL,
    executionProviders: providersFor(device),
  } as const;
  const setUp = ({ precision, hostNodes }: DetectorPlan): SessionSetup => {
    const setup = toSessionSetup(sessionOptions, 'detector', { precision, hostNodes });
    setup.settings.recordsPlacement = device !== 'cpu';
    return setup;
  };
  const instructionSet = getInstructionSet();
  const options = toCompileOptions(
    { ...settings, precision: await precisionFor(settings) },
    instructionSet,
  );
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
    return { session: await Session.load(wide, setUp(wide.plan), concurrency), plan: wide.plan };
  };
  const session = await Session.load(compiled, setUp(plan), concurrency);
  const runner = new Runner(
    session,
    plan,
    concurrency,
    plan.precision === 'fp16' ? loadInFp32 : undefined,
  );

  const batchSize = plan.batchItems.length;
  if (batchSize > 1 && !(await takesBatches(runner))) {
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
  const { provider } = chooseDevice(device);
  const poorFit = poorFitOf(provider, session.placement, arithmetic);
  if (poorFit) warnings.push(`The device '${device}' ${poorFit}. The device 'cpu' may be faster.`);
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
      arithmetic: arithmeticOn(provider, session.placement, arithmetic),
      device,
      instructionSet,
      batchSize,
      fixedOptions,
      changes,
      warnings,
    },
  };
}
