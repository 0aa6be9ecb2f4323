import { getInstructionSet } from '../runtime/instruction-sets';
import { Session } from '../runtime/session';
import { LOG_ONLY_FATAL, providersFor, toSessionSettings } from '../runtime/settings';
import type { DetectorOptions, ModelInfo, ModelSource } from '../types';
import { checkInteger, optional } from '../validate';
import { inWorker } from '../worker/client';
import { toCompileOptions } from './options';
import type { DetectorPlan } from './plan';
import { checkSelection, type ResolvedSelection, resolveSelection } from './selection';

export interface Loaded {
  session: Session;
  plan: DetectorPlan;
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
  const { family, labels, inputSize, precision } = structuredClone(plan);
  return {
    plan,
    selection: resolveSelection(plan, plan.defaults, chosen),
    session: await Session.load(compiled, settings, concurrency),
    info: { family, labels, inputSize, precision, device, instructionSet, changes },
  };
}
