import * as v from 'valibot';
import { HalfboxError } from '../../base/errors';
import { boolean, check, choice, list, strictFields, string } from '../../base/schemas';
import type { SessionHandle } from '../addon';
import { runtimeMinorVersion } from '../library';
import { GPU } from './gpu';
import type { Provider } from './provider';

const CACHE_MODE = v.optional(choice(['disabled', 'lazyRelease', 'simple', 'bucket']));

const ENTRY = strictFields({
  name: string,
  preferredLayout: v.optional(choice(['NCHW', 'NHWC'])),
  validationMode: v.optional(choice(['disabled', 'wgpuOnly', 'basic', 'full'])),
  forceCpuNodeNames: v.optional(list(string)),
  enableRobustness: v.optional(boolean),
  enableMatmulFp32Accumulation: v.optional(boolean),
  storageBufferCacheMode: CACHE_MODE,
  uniformBufferCacheMode: CACHE_MODE,
  queryResolveBufferCacheMode: CACHE_MODE,
  defaultBufferCacheMode: CACHE_MODE,
});

function toText(value: string | string[] | boolean | undefined): string {
  if (Array.isArray(value)) return value.join('\n');
  return typeof value === 'string' ? value : String(Number(value));
}

const DRIVERS: Partial<Record<NodeJS.Platform, string>> = {
  linux: 'a Vulkan driver, and libvulkan.so.1',
  win32: 'a DirectX 12 driver',
};

/** Before version 1.29, a runtime that has found no adapter hangs or crashes the process. */
async function checkAdapter(handle: SessionHandle, remedy: string): Promise<void> {
  if (process.platform !== 'linux' || runtimeMinorVersion() >= 29) return;
  if ((await handle.listAdapters()).length === 0)
    throw new HalfboxError('DEVICE_UNAVAILABLE', `${remedy} Vulkan has no adapter.`);
}

export const webgpu: Provider = {
  ...GPU,
  name: 'webgpu',
  runtimeName: 'WebGpuExecutionProvider',
  systems: 'macOS, Windows and Linux x64',
  isBundled: true,
  isNumbered: false,
  mayLackFp16: true,
  widensInt8: true,
  takesPlainNetwork: true,
  setUp(entry, { target, hostNodes = [] }) {
    // A long sum in fp16 loses its small terms.
    const exact = target === 'detector' && { enableMatmulFp32Accumulation: true };
    const kept = hostNodes.length > 0 && { forceCpuNodeNames: hostNodes };
    const options = Object.entries({ ...exact, ...kept, ...check('webgpu', ENTRY, entry) })
      .filter(([key]) => key !== 'name')
      .map(([key, value]): [string, string] => [key, toText(value)]);
    const remedy = `Cannot run on WebGPU. It needs a GPU with ${DRIVERS[process.platform] ?? 'Metal'}.`;
    return {
      append: { name: 'webgpu', options, remedy },
      checkAvailable: (handle) => checkAdapter(handle, remedy),
    };
  },
  listAdapters: (handle) => handle.listAdapters(),
};
