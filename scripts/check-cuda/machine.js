// What the check runs on.
const { spawnSync } = require('node:child_process');
const { availableParallelism, cpus, release } = require('node:os');
const { HalfboxError } = require('../../dist/base/errors');
const { callNative } = require('../../dist/runtime/addon');
const { runtimeVersion } = require('../../dist/runtime/library');
const { faultOfHardware } = require('../../dist/runtime/providers/cuda-requirements');

/** @type {(program: string, ...args: string[]) => string} */
const outputOf = (program, ...args) =>
  spawnSync(program, args, { encoding: 'utf8', timeout: 30_000 }).stdout?.trim() ?? '';

/** The first GPU's compute capability. It refuses before anything large is fetched or built. */
async function findGpu() {
  const handle = callNative((native) => new native.SessionHandle(1));
  const driver = await handle.probeCuda().finally(() => handle.release());
  const faults = [
    faultOfHardware(driver, 0),
    !outputOf('nvcc', '--version') &&
      "nvcc is not on the PATH. Install CUDA's toolkit, and add its bin folder.",
    !outputOf('cmake', '--version') && 'CMake is not on the PATH. Install version 3.20 or later.',
  ].filter(Boolean);
  if (faults.length === 0) return driver.computeCapabilities[0];
  const lines = [
    'Cannot check CUDA here.',
    ...faults,
    'To rehearse with no GPU, run: npm run check:cuda -- --emulate',
  ];
  throw new HalfboxError('CUDA_UNAVAILABLE', lines.join('\n'));
}

/** `npm run build:cuda` has none newer, so later GPUs compile its PTX. @type {(capability: number) => number} */
const architectureFor = (capability) => Math.min(capability, 90);

/** @type {(capability: number) => Record<string, string>} */
function describeGpu(capability) {
  const fields = '--query-gpu=name,memory.total,memory.used,driver_version,compute_mode';
  const gpus = outputOf('nvidia-smi', fields, '--format=csv,noheader')
    .split('\n')
    .map((line) => line.split(', '))
    .filter((values) => values.length === 5)
    .map(
      ([name, total, used, driver, mode]) =>
        `${name}, ${total} with ${used} in use, driver ${driver}, compute mode ${mode}`,
    );
  return {
    GPU: gpus.join('; ') || 'nvidia-smi does not say',
    ...(gpus.length > 1 && { CUDA_VISIBLE_DEVICES: process.env.CUDA_VISIBLE_DEVICES ?? 'not set' }),
    'Compute capability': `${(capability / 10).toFixed(1)}, with kernels for architecture ${architectureFor(capability)}`,
    nvcc: /V([\d.]+)/.exec(outputOf('nvcc', '--version'))?.[1] ?? 'unknown',
  };
}

/** @type {(root: string, capability: number | undefined) => Record<string, string>} */
function describeMachine(root, capability) {
  if (process.platform !== 'linux' || process.arch !== 'x64')
    throw new HalfboxError(
      'CUDA_UNAVAILABLE',
      "onnxruntime-node's CUDA provider is only for Linux x64.",
    );
  const commit = outputOf('git', '-C', root, 'describe', '--always', '--dirty');
  return {
    halfbox: commit || 'not a git clone',
    ...(capability ? describeGpu(capability) : { GPU: 'none' }),
    Processor: `${cpus()[0]?.model}, ${availableParallelism()} cores`,
    System: `Linux ${release()}, ${outputOf('c++', '--version').split('\n')[0]}`,
    Node: process.versions.node,
    'onnxruntime-node': runtimeVersion(),
  };
}

module.exports = { architectureFor, describeMachine, findGpu };
