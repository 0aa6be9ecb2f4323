// Finds out which devices work on this machine, by trying them.
import { codeOf, messageOf } from '../base/errors';
import type { Device } from '../base/types';
import { DataType } from '../onnx/ir';
import { type Adapter, callNative } from './addon';
import { isBuiltIn } from './providers/built-in';
import { cpu } from './providers/cpu';
import { chooseDevice, type NamedDevice, providersFor } from './providers/device';
import type { Provider } from './providers/provider';
import { PROVIDERS } from './providers/table';
import { Session } from './session';
import { LOG_ONLY_FATAL, toSessionSetup } from './settings';
import { trivialModel } from './warm-up';

/** Whether an error concerns the device, so that another may yet work. */
export const isDeviceFault = (error: unknown): boolean =>
  ['DEVICE_UNAVAILABLE', 'CUDA_UNAVAILABLE', 'MODEL_LOAD_FAILED', 'OUT_OF_MEMORY'].includes(
    codeOf(error) ?? '',
  );

async function adaptersOf(provider: Provider): Promise<Adapter[]> {
  if (!provider.listAdapters || !isBuiltIn(provider)) return [];
  const handle = callNative((native) => new native.SessionHandle(1));
  return provider.listAdapters(handle).finally(() => handle.release());
}

/** Loads a model of one node as a detector would. It throws if the device is missing. */
function loadTrivial(device: Device, type: number): Promise<Session> {
  const options = {
    intraOpNumThreads: 1,
    logSeverityLevel: LOG_ONLY_FATAL,
    executionProviders: providersFor(device),
  } as const;
  return Session.load({ bytes: trivialModel('Neg', type) }, toSessionSetup(options, 'detector'));
}

async function runsFp16(device: Device): Promise<boolean> {
  const session = await loadTrivial(device, DataType.float16);
  const x = { name: 'x', type: DataType.float16, dims: [2], data: new Uint8Array(4) };
  const ran = await session.run([x], ['y']).then(
    () => true,
    () => false,
  );
  await session.release();
  return ran;
}

const fp16ByDevice = new Map<Device, boolean>();

/** It may throw if the device is missing. */
export async function hasFp16(device: Device): Promise<boolean> {
  if (!chooseDevice(device).provider.mayLackFp16) return true;
  if (!fp16ByDevice.has(device)) fp16ByDevice.set(device, await runsFp16(device));
  return fp16ByDevice.get(device)!;
}

/** Why a provider's first device does not work, if it does not. */
async function faultOf({ name }: Provider): Promise<unknown> {
  try {
    await (await loadTrivial(name, DataType.float32)).release();
    return undefined;
  } catch (error) {
    if (isDeviceFault(error)) return error;
    throw error;
  }
}

const areSoftware = (adapters: Adapter[]): boolean =>
  adapters.length > 0 && adapters.every(({ isSoftware }) => isSoftware);

/** The GPUs that work, the best first. Each is tried only when the one before has been passed up. */
export async function* workingGpus(): AsyncGenerator<NamedDevice, void, undefined> {
  for (const provider of PROVIDERS.filter((each) => each !== cpu && isBuiltIn(each))) {
    if (!areSoftware(await adaptersOf(provider)) && !(await faultOf(provider))) yield provider.name;
  }
}

/** Turns `'auto'` into the best device that works, and leaves any other value as it is. */
export async function settleDevice<Given>(device: Given): Promise<Given | NamedDevice> {
  return device === 'auto' ? ((await workingGpus().next()).value ?? 'cpu') : device;
}

export interface DeviceReport {
  device: NamedDevice;
  /** `'absent'` if the runtime was built without it, and `'software'` if only that would run it. */
  status: 'ready' | 'software' | 'unavailable' | 'absent';
  adapters: Adapter[];
  /** Only for one that works. */
  fp16?: boolean;
  /** What is missing, and the remedy. */
  error?: string;
}

async function reportOn(provider: Provider): Promise<DeviceReport> {
  const device = provider.name;
  const adapters = await adaptersOf(provider);
  const fault = await faultOf(provider);
  if (fault) {
    const status = isBuiltIn(provider) ? 'unavailable' : 'absent';
    return { device, status, adapters, error: messageOf(fault) };
  }
  const status = areSoftware(adapters) ? 'software' : 'ready';
  return { device, status, adapters, fp16: await hasFp16(device) };
}

/** Every provider, in the order in which `'auto'` tries them. */
export async function surveyDevices(): Promise<DeviceReport[]> {
  const reports: DeviceReport[] = [];
  for (const provider of PROVIDERS) reports.push(await reportOn(provider));
  return reports;
}
