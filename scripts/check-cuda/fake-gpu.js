// Fakes of NVIDIA's libraries, on which ONNX Runtime's real CUDA provider runs with no GPU.
const { mkdirSync, readdirSync, writeFileSync } = require('node:fs');
const { join } = require('node:path');

const DRIVER = 'libcuda.so.1';

/**
 * Returns the variables that make a process use them.
 * @type {(sources: string, provider: string, folder: string, run: import('./run-program').Run) => Promise<NodeJS.ProcessEnv>}
 */
async function buildFakeGpu(sources, provider, folder, run) {
  mkdirSync(folder);
  const symbols = (await run(['nm', '--dynamic', '--undefined-only', provider])).stdout;
  const succeeding = [...symbols.matchAll(/^ +U ((?:__)?cu\w+)/gm)].map(
    ([, name]) => `__attribute__((weak)) int ${name}() { return 0; }\n`,
  );
  writeFileSync(join(folder, 'rest.c'), succeeding.join(''));
  const files = readdirSync(sources)
    .filter((name) => name.endsWith('.c'))
    .map((name) => join(sources, name));
  const needed = (await run(['readelf', '--dynamic', provider])).stdout.match(
    /\blibcu\w+\.so\.\d+/g,
  );
  for (const name of new Set([DRIVER, ...(needed ?? [])])) {
    // The provider asks for each function by a version that is its library's name.
    const options = [
      '-shared',
      '-fPIC',
      `-Wl,-soname,${name},--default-symver`,
      '-o',
      join(folder, name),
    ];
    await run(['cc', ...options, ...files, join(folder, 'rest.c')]);
  }
  return {
    LD_LIBRARY_PATH: folder,
    FAKE_DRIVER: '13000 0 1 90',
    FAKE_GPU_MEMORY: join(folder, 'memory'),
    HALFBOX_EMULATE_EAGERLY: '1',
  };
}

module.exports = { buildFakeGpu };
