import type { Device } from '../base/types';
import type { PlacedNode } from '../runtime/addon';
import { providersFor } from '../runtime/providers/device';
import { Session } from '../runtime/session';
import { LOG_ONLY_FATAL, toSessionSetup } from '../runtime/settings';

/**
 * Throws if the runtime refuses the model. It can save the graph that it would run, and says
 * where the nodes of that go on a GPU.
 */
export async function tryLoading(
  model: Parameters<typeof Session.load>[0],
  device?: Device,
  optimizedModelFilePath?: string,
): Promise<readonly PlacedNode[]> {
  const options = {
    logSeverityLevel: LOG_ONLY_FATAL,
    intraOpNumThreads: 1,
    executionProviders: providersFor(device),
    optimizedModelFilePath,
  } as const;
  const setup = toSessionSetup(options);
  setup.settings.recordsPlacement = setup.provider.name !== 'cpu';
  const session = await Session.load(model, setup);
  await session.release();
  return session.placement;
}
