import { existsSync } from 'node:fs';
import { check } from '../../base/schemas';
import type { Target } from '../../graph/passes/pass';
import { explainCudaError } from './cuda-errors';
import { checkCuda, cudaLibraryPath, listCudaGpus } from './cuda-requirements';
import { GPU, NUMBERED_ENTRY } from './gpu';
import type { Provider } from './provider';

/** A program for onnxruntime-node has built no library, so its session gets the CPU's operators. */
function operatorLibrary(target: Target): string | undefined {
  const path = cudaLibraryPath();
  const isWanted = target === 'detector' || process.env.HALFBOX_CUDA_LIBRARY || existsSync(path);
  return isWanted ? path : undefined;
}

export const cuda: Provider = {
  ...GPU,
  name: 'cuda',
  runtimeName: 'CUDAExecutionProvider',
  systems: 'Linux x64',
  isBundled: false,
  isNumbered: true,
  widensInt8: true,
  setUp(entry, { target }) {
    const { deviceId } = check('cuda', NUMBERED_ENTRY, entry);
    const libraryPath = operatorLibrary(target);
    return {
      append: {
        name: 'cuda',
        options: [
          ['device_id', String(deviceId)],
          // TF32 rounds fp32 to 10 bits inside every convolution. A session keeps onnxruntime-node's default.
          ['use_tf32', target === 'detector' ? '0' : '1'],
        ],
        libraryPath,
        remedy:
          "Cannot load ONNX Runtime's CUDA provider. Install the CUDA libraries that it needs, " +
          'and put their folder in LD_LIBRARY_PATH.',
      },
      checkAvailable: async (handle) => checkCuda(await handle.probeCuda(), deviceId, libraryPath),
    };
  },
  explain: explainCudaError,
  listAdapters: listCudaGpus,
};
