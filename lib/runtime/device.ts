import { invalid } from '../base/validate';

/** The number of a device's GPU, if it has one. */
export function gpuOf(device: unknown = 'cpu'): number | undefined {
  if (device === 'cpu') return undefined;
  const match = typeof device === 'string' && /^cuda(?::(\d{1,9}))?$/.exec(device);
  if (!match) throw invalid('device', "'cpu', 'cuda' or 'cuda:N'", device);
  return Number(match[1] ?? 0);
}
