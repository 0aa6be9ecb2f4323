// The providers that the installed runtime was built with, whether or not their hardware is here.
import { type ErrorCode, HalfboxError } from '../../base/errors';
import { callNative } from '../addon';
import { runtimeLibraryPath } from '../library';
import { cpu } from './cpu';
import type { Provider } from './provider';

let runtimeNames: string[] | undefined;

/** The first call for a GPU's provider opens the runtime's library on this thread. */
export function isBuiltIn(provider: Provider): boolean {
  if (provider === cpu) return true;
  runtimeNames ??= callNative((native) => native.builtInProviders(runtimeLibraryPath()));
  return runtimeNames.includes(provider.runtimeName);
}

export const whyAbsent = ({ name, systems }: Provider): string =>
  `This build of onnxruntime-node has no '${name}' provider, which is for ${systems}.`;

const absenceCode = ({ name }: Provider): ErrorCode =>
  name === 'cuda' ? 'CUDA_UNAVAILABLE' : 'DEVICE_UNAVAILABLE';

export function checkBuiltIn(provider: Provider): void {
  if (isBuiltIn(provider)) return;
  const remedy = 'Use the device \'auto\', or one that "halfbox devices" lists.';
  throw new HalfboxError(absenceCode(provider), `${whyAbsent(provider)} ${remedy}`);
}
