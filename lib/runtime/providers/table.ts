import { coreml } from './coreml';
import { cpu } from './cpu';
import { cuda } from './cuda';
import { dml } from './dml';
import type { Provider } from './provider';
import { tensorrt } from './tensorrt';
import { webgpu } from './webgpu';

/** In the order in which `'auto'` tries them. TensorRT is late, as it can take minutes to load. */
export const PROVIDERS: readonly Provider[] = [cuda, coreml, dml, webgpu, tensorrt, cpu];
