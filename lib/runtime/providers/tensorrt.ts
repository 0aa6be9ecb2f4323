import { check } from '../../base/schemas';
import { checkTensorRt, listCudaGpus } from './cuda-requirements';
import { GPU, NUMBERED_ENTRY } from './gpu';
import type { Provider } from './provider';

export const tensorrt: Provider = {
  ...GPU,
  name: 'tensorrt',
  runtimeName: 'TensorrtExecutionProvider',
  systems: 'Linux x64',
  isBundled: false,
  isNumbered: true,
  takesPlainNetwork: true,
  compilesGraph: true,
  setUp(entry, { precision }) {
    const { deviceId } = check('tensorrt', NUMBERED_ENTRY, entry);
    const options: [string, string][] = [['device_id', String(deviceId)]];
    // Without it, the engine is built from fp32 kernels whatever the graph's types.
    if (precision === 'fp16') options.push(['trt_fp16_enable', '1']);
    const remedy =
      "Cannot load ONNX Runtime's TensorRT provider. Install TensorRT, CUDA and cuDNN, and put " +
      'their folders in LD_LIBRARY_PATH.';
    return {
      append: { name: 'tensorrt', options, remedy },
      checkAvailable: async (handle) => checkTensorRt(await handle.probeCuda(), deviceId),
    };
  },
  listAdapters: listCudaGpus,
};
