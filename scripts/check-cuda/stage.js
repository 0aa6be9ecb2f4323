// The provider has to lie beside the runtime. So that node_modules stays as it is, the checks run
// in a copy of the package. That is inside the clone, where it finds all its other dependencies.
const { cpSync, existsSync, rmSync, symlinkSync } = require('node:fs');
const { basename, dirname, join, relative } = require('node:path');
const { runtimeFolder, runtimeLibraryPath, runtimeVersion } = require('../../dist/runtime/library');
const { providerPath } = require('../../dist/runtime/providers/cuda-requirements');
const { buildFakeGpu } = require('./fake-gpu');

const COPIED = [
  'bench',
  'bin',
  'build/Release/halfbox.node',
  'dist',
  'package.json',
  'sample',
  'test',
];

/** The one that users have comes first. @type {(check: import('./steps').Check) => [folder: string, origin: string]} */
function findProvider({ python }) {
  if (existsSync(providerPath())) return [dirname(providerPath()), "onnxruntime-node's own"];
  const hasProvider = python && existsSync(join(python.providerFolder, basename(providerPath())));
  if (hasProvider && python.runtime === runtimeVersion())
    return [python.providerFolder, "that of Python's onnxruntime-gpu"];
  throw new Error(
    `There is no CUDA provider. Install it as docs/cuda.md says, or give a --python that has onnxruntime-gpu ${runtimeVersion()}.`,
  );
}

/** @type {(root: string, stage: string, providers: string) => void} */
function copyPackage(root, stage, providers) {
  rmSync(stage, { recursive: true, force: true });
  for (const path of COPIED) cpSync(join(root, path), join(stage, path), { recursive: true });
  const runtime = join(stage, 'node_modules/onnxruntime-node');
  const binaries = relative(runtimeFolder(), dirname(runtimeLibraryPath()));
  for (const path of ['package.json', 'dist', binaries]) {
    cpSync(join(runtimeFolder(), path), join(runtime, path), {
      recursive: true,
      filter: (source) => !basename(source).startsWith('libonnxruntime_providers_'),
    });
  }
  for (const name of ['cuda', 'shared'].map((each) => basename(providerPath(each))))
    symlinkSync(join(providers, name), join(runtime, binaries, name));
}

/** @type {import('./steps').Step['run']} */
async function prepareProvider(check, run) {
  const { root, staged, python, corpus, given, capability } = check;
  const [providers, origin] = findProvider(check);
  check.facts['CUDA provider'] = origin;
  const { cwd } = staged;
  copyPackage(root, cwd, providers);
  const libraries = [...(python?.libraryFolders ?? []), check.env.LD_LIBRARY_PATH];
  const provider = join(providers, basename(providerPath()));
  staged.env = {
    ...check.env,
    // With it, a missing corpus would fail, and not be reported as skipped.
    CI: undefined,
    HALFBOX_CORPUS: corpus,
    HALFBOX_CHECK_CUDA: JSON.stringify(given),
    HALFBOX_CUDA_LIBRARY: join(
      root,
      'cmake-build',
      capability ? 'check-gpu' : 'check-emulated',
      'libhalfbox_cuda.so',
    ),
    ...(capability
      ? { LD_LIBRARY_PATH: libraries.filter(Boolean).join(':') }
      : await buildFakeGpu(join(root, 'test/cuda/fake'), provider, join(cwd, 'fake-gpu'), run)),
  };
  await run(
    [process.execPath, 'bin/halfbox.js', 'inspect', 'sample/qr-codes.onnx', '--device', 'cuda'],
    staged,
  );
  return { status: 'passed' };
}

module.exports = { prepareProvider };
