import type { DetectorOptions, ModelInfo, ModelSource, SelectionOptions } from '../base/types';
import { checkInteger, optional } from '../base/validate';
import { cannotBatch } from '../compile/batch-items';
import { inWorker } from '../loader/client';
import { Session } from '../runtime/session';
import { LOG_ONLY_FATAL, providersFor, toSessionSettings } from '../runtime/settings';
import { answersForEach } from '../serve/batch-check';
import { Runner } from '../serve/runner';
import { checkSelection, type ResolvedSelection, resolveSelection } from '../serve/selection';
import { getInstructionSet } from './instruction-sets';
import { toCompileOptions } from './options';

export interface Loaded {
  runner: Runner;
  /** What the user set, and that with the defaults. */
  chosen: SelectionOptions;
  selection: ResolvedSelection;
  info: ModelInfo;
}

export async function load(
  model: ModelSource,
  options: DetectorOptions,
  concurrency: number,
): Promise<Loaded> {
  const compileOptions = toCompileOptions(options);
  const { device = 'cpu' } = compileOptions;
  const chosen = checkSelection(options);
  const settings = toSessionSettings({
    intraOpNumThreads: optional(checkInteger, 'threads', options.threads, 1, 1024),
    logSeverityLevel: LOG_ONLY_FATAL,
    executionProviders: providersFor(device),
  });
  // The provider would otherwise round fp32 to 10 bits inside every convolution.
  if (settings.cuda) settings.cuda.allowsTf32 = false;
  const instructionSet = getInstructionSet();
  const ownConvolution = device === 'cpu' && ['avx2', 'avx512'].includes(instructionSet);
  const compiled = await inWorker('compile', model, { ...compileOptions, ownConvolution }, options);
  const { plan, changes } = compiled;
  const selection = resolveSelection(plan, plan.defaults, chosen);
  const runner = new Runner(await Session.load(compiled, settings, concurrency), plan, concurrency);

  const batchSize = plan.batchItems.length;
  if (batchSize > 1 && !(await answersForEach(runner).catch(() => false))) {
    await runner.session.release();
    if (compileOptions.batchSize)
      throw cannotBatch(batchSize, 'the model does not answer for each image of a batch');
    return load(model, { ...options, batchSize: 1 }, concurrency);
  }
  const {
    family,
    labels,
    geometry: { inputSize },
    precision,
    unchangeable: fixedOptions,
  } = structuredClone(plan);
  return {
    runner,
    chosen,
    selection,
    info: {
      family,
      labels,
      inputSize,
      precision,
      device,
      instructionSet,
      batchSize,
      fixedOptions,
      changes,
    },
  };
}
