import { isBuiltIn } from '../runtime/providers/built-in';
import { PROVIDERS } from '../runtime/providers/table';

/** onnxruntime-node's. */
const ORDER = ['cpu', 'dml', 'webgpu', 'cuda', 'tensorrt', 'coreml'];

/** The execution providers of this platform's runtime, whether or not their hardware is here. */
export function listSupportedBackends(): { name: string; bundled: boolean }[] {
  return PROVIDERS.filter(isBuiltIn)
    .sort((a, b) => ORDER.indexOf(a.name) - ORDER.indexOf(b.name))
    .map(({ name, isBundled }) => ({ name, bundled: isBundled }));
}
