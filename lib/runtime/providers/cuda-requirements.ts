// What a session on NVIDIA's providers needs, and what to do about each missing part.
import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { unpacked } from '../../base/asar';
import { HalfboxError } from '../../base/errors';
import type { Adapter, CudaDriver, SessionHandle } from '../addon';
import { PACKAGE_ROOT, runtimeFolder, runtimeLibraryPath, runtimeMinorVersion } from '../library';

const NO_DEVICE = 100;
const LEAST_CAPABILITY = 75;

export function cudaLibraryPath(): string {
  const built = join(PACKAGE_ROOT, 'cmake-build', 'cuda', 'libhalfbox_cuda.so');
  return resolve(process.env.HALFBOX_CUDA_LIBRARY || unpacked(built));
}

export const providerPath = (name = 'cuda'): string =>
  join(dirname(runtimeLibraryPath()), `libonnxruntime_providers_${name}.so`);

/** From the libraries that the provider's binary links to. The package's own name for it is cuda12. */
function neededCuda(): { major: number; driver: number } {
  return runtimeMinorVersion() >= 27 ? { major: 13, driver: 580 } : { major: 12, driver: 525 };
}

export function faultOfHardware(
  { version, error, computeCapabilities }: CudaDriver,
  device: number,
): string | undefined {
  const needed = neededCuda();
  const remedy = `Install NVIDIA's driver, version ${needed.driver} or later.`;
  if (version === 0)
    return `There is no CUDA driver (libcuda.so.1). ${remedy} A container needs --gpus.`;
  const major = Math.floor(version / 1000);
  if (major < needed.major)
    return `The driver is for CUDA ${major}, and the provider needs ${needed.major}. ${remedy}`;
  if (error !== 0 && error !== NO_DEVICE)
    return `The driver fails to start, with CUDA error ${error}. Check nvidia-smi.`;
  const capability = computeCapabilities[device];
  if (capability === undefined) {
    const seen = computeCapabilities.length;
    return seen === 0
      ? 'The driver sees no GPU. Check nvidia-smi and CUDA_VISIBLE_DEVICES.'
      : `There is no GPU ${device}. Choose one from 0 to ${seen - 1}.`;
  }
  if (capability >= LEAST_CAPABILITY) return undefined;
  return `The GPU has compute capability ${(capability / 10).toFixed(1)}. Use one with 7.5 or more.`;
}

function faultOfProvider(title: string, files: string[]): string | undefined {
  if (files.every((name) => existsSync(providerPath(name)))) return undefined;
  const installer = join(runtimeFolder(), 'script', 'install.js');
  return `ONNX Runtime's ${title} provider is not installed. Run: ONNXRUNTIME_NODE_INSTALL=cuda12 node "${installer}"`;
}

/** Names everything that is missing at once, as each remedy takes a while. */
export function checkCuda(driver: CudaDriver, device: number, libraryPath?: string): void {
  const faults = [
    faultOfHardware(driver, device),
    faultOfProvider('CUDA', ['cuda']),
    libraryPath &&
      !existsSync(libraryPath) &&
      `halfbox's CUDA library is not at ${libraryPath}. With nvcc and CMake, run: npm run build:cuda --prefix "${PACKAGE_ROOT}"`,
  ].filter(Boolean);
  if (faults.length > 0)
    throw new HalfboxError('CUDA_UNAVAILABLE', ['Cannot run on CUDA.', ...faults].join('\n'));
}

/** Its provider gets its memory from CUDA's. */
export function checkTensorRt(driver: CudaDriver, device: number): void {
  const faults = [
    faultOfHardware(driver, device),
    faultOfProvider('TensorRT', ['tensorrt', 'cuda']),
  ].filter(Boolean);
  if (faults.length > 0)
    throw new HalfboxError('DEVICE_UNAVAILABLE', ['Cannot run on TensorRT.', ...faults].join('\n'));
}

export async function listCudaGpus(handle: SessionHandle): Promise<Adapter[]> {
  return (await handle.probeCuda()).computeCapabilities.map((capability, i) => ({
    name: `GPU ${i}, of compute capability ${(capability / 10).toFixed(1)}`,
    isSoftware: false,
  }));
}
