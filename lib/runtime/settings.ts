// From onnxruntime-node's options to the addon's settings.
import type { InferenceSession } from 'onnxruntime-common';
import { HalfboxError } from '../base/errors';
import type { Device } from '../base/types';
import {
  checkBoolean,
  checkChoice,
  checkInteger,
  checkObject,
  checkString,
  describe,
  invalid,
  optional,
} from '../base/validate';
import type { RunSettings, SessionSettings } from './addon';
import { cudaLibraryPath } from './cuda';
import { gpuOf } from './device';

/** The runtime's failures reach the caller as errors, so it need not print them too. */
export const LOG_ONLY_FATAL = 4;

const OPTIMIZATION_LEVELS = { disabled: 0, basic: 1, extended: 2, layout: 3, all: 99 };
type LevelName = keyof typeof OPTIMIZATION_LEVELS;

function refuse(option: string, value: unknown): void {
  if (value === undefined) return;
  throw new HalfboxError('UNSUPPORTED_OPTION', `${option} is not supported. Leave it out.`);
}

/** `{ session: { a: '1' } }` becomes `[['session.a', '1']]`. */
function flatten(extra: unknown, prefix = ''): [string, string][] {
  checkObject('extra', extra);
  return Object.entries(extra as object).flatMap(([key, value]: [string, unknown]) => {
    if (typeof value === 'object') return flatten(value, `${prefix}${key}.`);
    const text = typeof value === 'string' ? value : String(Number(value));
    return [[prefix + key, text] as [string, string]];
  });
}

interface ProviderOptions {
  useArena?: boolean;
  deviceId?: number;
}

/** As in onnxruntime-node, CUDA comes first wherever it stands, and the CPU takes what it leaves. */
function checkProviders(providers: unknown = []): {
  cpu?: ProviderOptions;
  cuda?: ProviderOptions;
} {
  if (!Array.isArray(providers)) throw invalid('executionProviders', 'an array', providers);
  const entries = providers.map((provider: unknown) => {
    const config = (typeof provider === 'object' && provider) || { name: provider };
    const { name } = config as { name?: unknown };
    if (name === 'cpu' || name === 'cuda') return [name, config] as const;
    const message = `The execution provider ${describe(name)} is not supported. Use 'cpu' or 'cuda'.`;
    throw new HalfboxError('UNSUPPORTED_OPTION', message);
  });
  return Object.fromEntries(entries);
}

export function providersFor(
  device: Device | undefined,
): InferenceSession.ExecutionProviderConfig[] {
  const deviceId = gpuOf(device);
  return deviceId === undefined ? ['cpu'] : [{ name: 'cuda', deviceId }];
}

function logLevels(
  options: InferenceSession.RunOptions,
): Pick<RunSettings, 'logSeverity' | 'logVerbosity' | 'config'> {
  return {
    logSeverity: optional(checkInteger, 'logSeverityLevel', options.logSeverityLevel, 0, 4),
    logVerbosity: optional(checkInteger, 'logVerbosityLevel', options.logVerbosityLevel, 0),
    config: flatten(options.extra ?? {}),
  };
}

export function toSessionSettings(options: InferenceSession.SessionOptions): SessionSettings {
  refuse('externalData', options.externalData);
  refuse('epContextDataRead', options.epContextDataRead);
  const { cpu, cuda } = checkProviders(options.executionProviders);
  const { graphOptimizationLevel = 'all', executionMode = 'sequential' } = options;
  const levels = Object.keys(OPTIMIZATION_LEVELS) as LevelName[];
  const arena = options.enableCpuMemArena ?? cpu?.useArena ?? true;
  return {
    ...logLevels(options),
    logName: optional(checkString, 'logId', options.logId),
    intraOpThreads: optional(checkInteger, 'intraOpNumThreads', options.intraOpNumThreads, 0),
    interOpThreads: optional(checkInteger, 'interOpNumThreads', options.interOpNumThreads, 0),
    optimizationLevel:
      OPTIMIZATION_LEVELS[checkChoice('graphOptimizationLevel', graphOptimizationLevel, levels)],
    memoryArena: checkBoolean('enableCpuMemArena', arena),
    memoryPattern: checkBoolean('enableMemPattern', options.enableMemPattern ?? true),
    parallel:
      checkChoice('executionMode', executionMode, ['sequential', 'parallel']) === 'parallel',
    optimizedModelPath: optional(
      checkString,
      'optimizedModelFilePath',
      options.optimizedModelFilePath,
    ),
    profilePrefix: options.enableProfiling
      ? checkString('profileFilePrefix', options.profileFilePrefix ?? 'onnxruntime_profile_')
      : undefined,
    freeDimensions: Object.entries(options.freeDimensionOverrides ?? {}).map(([name, length]) => [
      name,
      checkInteger(`freeDimensionOverrides.${name}`, length, 0),
    ]),
    cuda: cuda && {
      libraryPath: cudaLibraryPath(),
      device: checkInteger('deviceId', cuda.deviceId ?? 0, 0),
      allowsTf32: true,
    },
  };
}

export function toRunSettings(options: InferenceSession.RunOptions): RunSettings {
  checkObject('options', options);
  refuse('activeLoraAdapters', options.activeLoraAdapters?.[0]);
  return {
    ...logLevels(options),
    logName: optional(checkString, 'tag', options.tag),
    terminate: optional(checkBoolean, 'terminate', options.terminate),
  };
}
