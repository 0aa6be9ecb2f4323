// A device, such as 'cuda:1', is a provider's name and perhaps a number.
import * as v from 'valibot';
import { check, oneOf } from '../../base/schemas';
import type { Device } from '../../base/types';
import type { ProviderTraits } from '../../graph/passes/pass';
import { callNative } from '../addon';
import type { Provider } from './provider';
import { PROVIDERS } from './table';

export interface ChosenDevice {
  provider: Provider;
  /** Its entry for `executionProviders`. */
  entry: { name: string; deviceId?: number };
}

function parse(device: unknown): ChosenDevice | undefined {
  const [, name, number] =
    (typeof device === 'string' && /^(\w+)(?::(\d{1,9}))?$/.exec(device)) || [];
  const provider = PROVIDERS.find((each) => each.name === name);
  if (!provider || (number && !provider.isNumbered)) return undefined;
  const deviceId = provider.isNumbered ? { deviceId: Number(number ?? 0) } : {};
  return { provider, entry: { name: provider.name, ...deviceId } };
}

const FORMS = PROVIDERS.toReversed().flatMap(({ name, isNumbered }) =>
  isNumbered ? [name, `${name}:N`] : name,
);

export const DEVICE = v.custom<Device>((device) => !!parse(device), oneOf(FORMS));

export const chooseDevice = (device: Device = 'cpu'): ChosenDevice =>
  parse(check('device', DEVICE, device))!;

export const providersFor = (device: Device | undefined): ChosenDevice['entry'][] => [
  chooseDevice(device).entry,
];

/** `instructionSet` is given where the graph may get halfbox's convolution. */
export function traitsOf(
  { name, replacesForSpeed, computesInFp16, ownConvolutionOn }: Provider,
  instructionSet = '',
): ProviderTraits {
  const ownConvolution = ownConvolutionOn.includes(instructionSet);
  const fastInt16 = ownConvolution && callNative((native) => native.hasFastInt16(instructionSet));
  return { name, replacesForSpeed, computesInFp16, ownConvolution, fastInt16 };
}
