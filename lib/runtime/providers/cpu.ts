import * as v from 'valibot';
import { boolean, check, fields } from '../../base/schemas';
import type { Provider } from './provider';

const ENTRY = fields({ useArena: v.nullish(boolean, true) });

export const cpu: Provider = {
  name: 'cpu',
  runtimeName: 'CPUExecutionProvider',
  systems: 'every system',
  isBundled: true,
  isNumbered: false,
  // fp16 is often faster, but the default gives the model's own boxes.
  usualPrecision: 'fp32',
  // The runtime has an fp16 convolution for ARM only, and not in its builds for macOS.
  computesInFp16: process.arch === 'arm64' && process.platform !== 'darwin',
  replacesForSpeed: true,
  ownConvolutionOn: ['avx2', 'avx512'],
  setUp: (entry) => ({ session: { memoryArena: check('cpu', ENTRY, entry).useArena } }),
};
