// A device, such as 'cuda:1', is a provider's name and perhaps a number.
import * as v from 'valibot';
import { check, oneOf } from '../../base/schemas';
import type { Device } from '../../base/types';
import type { ProviderTraits } from '../../graph/passes/pass';
import { callNative } from '../addon';
import { checkBuiltIn } from './built-in';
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

export const DEVICE = v.custom<Device>(
  (device) => device === 'auto' || !!parse(device),
  oneOf([...FORMS, 'auto']),
);

/** A device other than `'auto'`, which `settleDevice` turns into one. */
export type NamedDevice = Exclude<Device, 'auto'>;

const NAMED_DEVICE = v.custom<NamedDevice>((device) => !!parse(device), oneOf(FORMS));

export const chooseDevice = (device: Device = 'cpu'): ChosenDevice =>
  parse(check('device', NAMED_DEVICE, device))!;

/** A device is never given up for another, so one that the runtime lacks is an error. */
export function providersFor(device: Device | undefined): ChosenDevice['entry'][] {
  const { provider, entry } = chooseDevice(device);
  checkBuiltIn(provider);
  return [entry];
}

/** `instructionSet` is given where the graph may get halfbox's convolution. */
export function traitsOf(
  { name, replacesForSpeed, computesInFp16, takesPlainNetwork, ownConvolutionOn }: Provider,
  instructionSet = '',
): ProviderTraits {
  const ownConvolution = ownConvolutionOn.includes(instructionSet);
  const fastInt16 = ownConvolution && callNative((native) => native.hasFastInt16(instructionSet));
  return { name, replacesForSpeed, computesInFp16, takesPlainNetwork, ownConvolution, fastInt16 };
}
