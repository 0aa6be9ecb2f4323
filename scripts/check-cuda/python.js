// Python has the peers. Its packages also bring the CUDA provider, and the libraries that it needs.
const { existsSync, writeFileSync } = require('node:fs');
const { join } = require('node:path');
const { runtimeVersion } = require('../../dist/runtime/library');

/** These are built for the CUDA that the provider needs. */
const PEERS = ['torch==2.14.1', 'torchvision==0.29.1', 'pillow'];

/**
 * @typedef {object} Python
 * @property {string} program
 * @property {string} runtime The version of its onnxruntime.
 * @property {string} providerFolder
 * @property {string[]} libraryFolders Those of NVIDIA's packages.
 * @property {string} versions In words.
 */

const DESCRIBE = `
import glob, json, os, platform, sys
import onnxruntime, torch, torchvision
print(json.dumps({
    "runtime": onnxruntime.__version__,
    "providerFolder": os.path.join(os.path.dirname(onnxruntime.__file__), "capi"),
    "libraryFolders": [found for each in sys.path for found in glob.glob(glob.escape(each) + "/nvidia/*/lib")],
    "versions": f"{platform.python_version()}, onnxruntime {onnxruntime.__version__}, PyTorch {torch.__version__}, "
    f"torchvision {torchvision.__version__}, cuDNN {torch.backends.cudnn.version()}",
}))`;

/** @type {(folder: string, run: import('./run-program').Run) => Promise<string>} */
async function install(folder, run) {
  const program = join(folder, 'bin/python');
  const packages = [`onnxruntime-gpu==${runtimeVersion()}`, ...PEERS];
  const complete = join(folder, `installed ${packages.join(' ')}`);
  if (existsSync(complete)) return program;
  process.stderr.write('downloading about 3 GB, once ... ');
  const isRecent =
    "import sys; sys.exit(sys.version_info < (3, 11) and 'python3 is older than 3.11.')";
  await run(['python3', '-c', isRecent]);
  await run(['python3', '-m', 'venv', '--clear', folder]);
  await run([
    program,
    '-m',
    'pip',
    'install',
    '--quiet',
    '--no-cache-dir',
    '--disable-pip-version-check',
    ...packages,
  ]);
  writeFileSync(complete, '');
  return program;
}

/** @type {import('./steps').Step['run']} */
async function preparePython(check, run) {
  const program = check.given.python ?? (await install(join(check.work, 'python'), run));
  const { stdout } = await run([program, '-c', DESCRIBE], { env: check.env });
  /** @type {Python} */
  const python = { program, ...JSON.parse(stdout.slice(stdout.indexOf('{"runtime"'))) };
  check.python = python;
  check.facts.Python = python.versions;
  return { status: 'passed' };
}

module.exports = { preparePython };
