import type { Device } from '../base/types';
import { providersFor } from '../runtime/providers/device';
import { Session } from '../runtime/session';
import { LOG_ONLY_FATAL, toSessionSetup } from '../runtime/settings';

/** Throws if the runtime refuses the model. It can save the graph that it would run. */
export async function tryLoading(
  model: Parameters<typeof Session.load>[0],
  device?: Device,
  optimizedModelFilePath?: string,
): Promise<void> {
  const options = {
    logSeverityLevel: LOG_ONLY_FATAL,
    intraOpNumThreads: 1,
    executionProviders: providersFor(device),
    optimizedModelFilePath,
  } as const;
  const session = await Session.load(model, toSessionSetup(options));
  await session.release();
}
