// From onnxruntime-node's options to the addon's settings.
import type { InferenceSession } from 'onnxruntime-common';
import * as v from 'valibot';
import { HalfboxError } from '../base/errors';
import {
  boolean,
  check,
  checkOptions,
  choice,
  fields,
  integer,
  list,
  object,
  optionFields,
  string,
} from '../base/schemas';
import type { Target } from '../graph/passes/pass';
import type { RunSettings, SessionSettings } from './addon';
import { defaultThreads } from './default-threads';
import { cpu } from './providers/cpu';
import { listedProviders } from './providers/listed';
import type { GraphFacts, Provider, ProviderSetup } from './providers/provider';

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
  return Object.entries(check('extra', object, extra)).flatMap(([key, value]) => {
    if (typeof value === 'object') return flatten(value, `${prefix}${key}.`);
    const text = typeof value === 'string' ? value : String(Number(value));
    return [[prefix + key, text] as [string, string]];
  });
}

const COMMON = {
  logSeverityLevel: v.optional(integer(0, 4)),
  logVerbosityLevel: v.optional(integer(0)),
  extra: v.nullish(object, {}),
};

const SESSION_FIELDS = {
  ...COMMON,
  executionProviders: v.optional(list(v.unknown()), []),
  logId: v.optional(string),
  intraOpNumThreads: v.optional(integer(0)),
  interOpNumThreads: v.optional(integer(0)),
  graphOptimizationLevel: v.optional(
    choice(Object.keys(OPTIMIZATION_LEVELS) as LevelName[]),
    'all',
  ),
  enableCpuMemArena: v.nullish(boolean),
  enableMemPattern: v.nullish(boolean, true),
  executionMode: v.optional(choice(['sequential', 'parallel']), 'sequential'),
  optimizedModelFilePath: v.optional(string),
  // Any value without entries is none, such as the `false` of `condition && { ... }`.
  freeDimensionOverrides: v.pipe(
    v.unknown(),
    v.transform((given) => ({ ...(given as object) })),
    v.record(string, integer(0)),
  ),
};
const SESSION_OPTIONS = fields(SESSION_FIELDS);

/** All that onnxruntime-node's types have. */
export const SESSION_KEYS = [
  ...Object.keys(SESSION_FIELDS),
  ...['enableProfiling', 'profileFilePrefix', 'externalData', 'epContextDataRead'],
  ...['preferredOutputLocation', 'enableGraphCapture'],
];

const RUN_OPTIONS = optionFields(
  { ...COMMON, tag: v.optional(string), terminate: v.optional(boolean) },
  ['activeLoraAdapters'],
);

/** With these the runtime would keep pointers into a model's bytes, which last only for the load. */
const BORROWS_MODEL = /^session\.use_ort_model_bytes_/;

export interface SessionSetup {
  /** The first to claim nodes. */
  provider: Provider;
  checks: NonNullable<ProviderSetup['checkAvailable']>[];
  settings: SessionSettings;
}

type SessionOptions = Omit<InferenceSession.SessionOptions, 'executionProviders'> & {
  executionProviders?: readonly unknown[];
};

/** `externalData` is left to the caller, as its bytes take a while to copy. */
export function toSessionSetup(
  given: SessionOptions,
  target: Target = 'session',
  graph: GraphFacts = {},
): SessionSetup {
  const options = checkOptions(SESSION_OPTIONS, given);
  refuse('epContextDataRead', given.epContextDataRead);
  const listed = listedProviders(options.executionProviders);
  const setups = listed.map(([provider, entry]) => provider.setUp(entry, { ...graph, target }));
  const parallel = options.executionMode === 'parallel';
  const settings: SessionSettings = {
    logSeverity: options.logSeverityLevel,
    logVerbosity: options.logVerbosityLevel,
    config: flatten(options.extra).filter(([key]) => !BORROWS_MODEL.test(key)),
    logName: options.logId,
    // Zero asks for the default too.
    intraOpThreads: options.intraOpNumThreads || defaultThreads(),
    interOpThreads: options.interOpNumThreads || (parallel ? defaultThreads() : undefined),
    optimizationLevel: OPTIMIZATION_LEVELS[options.graphOptimizationLevel],
    memoryArena: true,
    memoryPattern: options.enableMemPattern,
    parallel,
    optimizedModelPath: options.optimizedModelFilePath,
    profilePrefix: given.enableProfiling
      ? check('profileFilePrefix', string, given.profileFilePrefix ?? 'onnxruntime_profile_')
      : undefined,
    freeDimensions: Object.entries(options.freeDimensionOverrides),
    providers: setups.flatMap(({ append }) => append ?? []),
    externalFiles: [],
    recordsPlacement: false,
  };
  for (const { session } of setups) Object.assign(settings, session);
  settings.memoryArena = options.enableCpuMemArena ?? settings.memoryArena;
  const checks = setups.flatMap(({ checkAvailable }) => checkAvailable ?? []);
  return { provider: listed[0]?.[0] ?? cpu, checks, settings };
}

export function toRunSettings(given: InferenceSession.RunOptions | undefined): RunSettings {
  if (given === undefined) return { config: [] };
  const options = checkOptions(RUN_OPTIONS, given);
  refuse('activeLoraAdapters', given.activeLoraAdapters?.[0]);
  return {
    logSeverity: options.logSeverityLevel,
    logVerbosity: options.logVerbosityLevel,
    config: flatten(options.extra),
    logName: options.tag,
    terminate: options.terminate,
  };
}
