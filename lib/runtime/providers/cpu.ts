import * as v from 'valibot';
import { boolean, check, fields } from '../../base/schemas';
import type { Provider } from './provider';

const ENTRY = fields({ useArena: v.nullish(boolean, true) });

export const cpu: Provider = {
  name: 'cpu',
  isNumbered: false,
  // x86 has no fp16 convolution, so fp16 only adds Casts there.
  fasterPrecision: 'fp32',
  replacesForSpeed: true,
  ownConvolutionOn: ['avx2', 'avx512'],
  settings: (entry) => ({ memoryArena: check('cpu', ENTRY, entry).useArena }),
};
