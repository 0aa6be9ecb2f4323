import * as v from 'valibot';
import { check, fields, integer } from '../../base/schemas';
import { checkCuda, cudaLibraryPath } from './cuda-requirements';
import type { Provider } from './provider';

const ENTRY = fields({ deviceId: v.nullish(integer(0), 0) });

export const cuda: Provider = {
  name: 'cuda',
  isNumbered: true,
  usualPrecision: 'fp16',
  computesInFp16: true,
  // It has fp16 kernels of its own for all but NMS, and ours are not known to beat them.
  replacesForSpeed: false,
  ownConvolutionOn: [],
  settings: (entry, target) => ({
    cuda: {
      libraryPath: cudaLibraryPath(),
      device: check('cuda', ENTRY, entry).deviceId,
      // TF32 rounds fp32 to 10 bits inside every convolution. A session keeps onnxruntime-node's default.
      allowsTf32: target !== 'detector',
    },
  }),
  async checkAvailable(handle, settings) {
    checkCuda(await handle.probeCuda(), settings.cuda!);
  },
};
