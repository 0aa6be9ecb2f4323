// The steps of the check, in order. Right results come first, and then speed.
const { existsSync, writeFileSync } = require('node:fs');
const { join } = require('node:path');
const { NO_PEER } = require('../../bench/cuda/table');
const { prepareModel } = require('../../dist');
const { architectureFor } = require('./machine');
const { runSuite } = require('./mocha-suite');
const { preparePython } = require('./python');
const { ProgramFailure } = require('./run-program');
const { prepareProvider } = require('./stage');

/**
 * @typedef {object} Check What the steps share. Those that prepare add to it.
 * @property {string} root
 * @property {string} work A folder for what is kept from run to run.
 * @property {string} corpus It may be absent.
 * @property {{ models: string[], image?: string, python?: string }} given
 * @property {number} [capability] That of the GPU. A rehearsal has none.
 * @property {Record<string, string>} facts For the report.
 * @property {NodeJS.ProcessEnv} env
 * @property {import('./python').Python} [python]
 * @property {{ cwd: string, env: NodeJS.ProcessEnv }} staged How to run a program on CUDA, once the provider is loaded.
 */

/** @typedef {import('./run-steps').Step<Check>} Step */

const TIMED_MODELS = ['yolort-v5n-e2e-half', 'yolov8n', 'yolov8n-dynamic'];

/** @type {(check: Check, run: import('./run-program').Run, part: string, ...args: string[]) => Promise<import('./run-program').Printed>} */
function checkKernels({ root, python, capability, env }, run, part, ...args) {
  const architecture = capability && {
    CUDAARCHS: String(architectureFor(capability)),
  };
  const flags = [`--only=${part}`, ...args, ...(capability ? [] : ['--emulate'])];
  return run([python?.program ?? 'python3', '-B', join(root, 'test/cuda/check.py'), ...flags], {
    env: { ...architecture, ...env },
  });
}

/** @type {(part: string) => Step['run']} */
const kernelPart = (part) => async (check, run) => {
  const { stdout } = await checkKernels(check, run, part);
  const skipped = stdout.match(/(?<=^Skipped: ).*/gm);
  if (skipped) return { status: 'skipped', skipped };
  const cutShort = stdout.match(/(?<=^Cut short: ).*/gm) ?? [];
  return { status: 'passed', skipped: cutShort.map((what) => `the rest of ${what}`) };
};

/** @type {(check: Check, names: string[]) => { image: string, models: string[] } | undefined} */
function fromCorpus({ corpus }, names) {
  const models = names.map((name) => join(corpus, 'models', `${name}.onnx`));
  return models.every(existsSync) ? { image: join(corpus, 'images/bus.jpg'), models } : undefined;
}

/** @type {(check: Check) => { image: string, models: string[] }} */
const theSample = ({ root }) => ({
  image: join(root, 'sample/parcels.jpg'),
  models: [join(root, 'sample/qr-codes.onnx')],
});

/** @type {Step['run']} */
async function compareWholeModel(check, run) {
  const real = fromCorpus(check, ['yolort-v5n-e2e-half-torch113']);
  const {
    image,
    models: [model = ''],
  } = real ?? theSample(check);
  const converted = join(check.work, 'converted.onnx');
  writeFileSync(
    converted,
    (await prepareModel(model, { precision: 'fp16', kernels: 'all' })).model,
  );
  await checkKernels(check, run, 'model', '--model', converted, image);
  return { status: 'passed', summary: real ? 'yolort in fp16.' : 'The sample in fp16.' };
}

/** @type {(check: Check) => { cwd: string, env: NodeJS.ProcessEnv }} */
function forNetworks({ staged, capability }) {
  if (capability) return staged;
  const preload = JSON.stringify(join(staged.cwd, 'test/cuda/fake/network-on-cpu.js'));
  return { ...staged, env: { ...staged.env, NODE_OPTIONS: `--require ${preload}` } };
}

/** @type {(file: string) => Step['run']} */
const networkSuite = (file) => (check, run) =>
  runSuite(`test/cuda/${file}`, run, forNetworks(check));

/** The figures that came before a failure are kept. @type {(measuring: Promise<{ stdout: string }>, format: (stdout: string) => string) => Promise<import('./run-steps').Outcome>} */
const withFigures = (measuring, format) =>
  measuring.then(
    ({ stdout }) => ({ status: 'passed', figures: format(stdout.trim()) }),
    (error) => {
      if (!(error instanceof ProgramFailure)) throw error;
      const { stdout, stderr } = error.printed;
      return {
        status: 'failed',
        summary: error.message,
        details: stderr,
        figures: format(stdout.trim()),
      };
    },
  );

/** @type {Step['run']} */
async function timeFrames(check, run) {
  const { given, python, capability } = check;
  const real = given.image
    ? { image: given.image, models: given.models }
    : fromCorpus(check, TIMED_MODELS);
  const { image, models } = real ?? theSample(check);
  const flags = [
    ...(python ? ['--python', python.program] : []),
    ...(capability ? [] : ['--rehearse']),
  ];
  const measuring = run(
    [process.execPath, 'bench/cuda/compare.js', ...flags, image, ...models],
    forNetworks(check),
  );
  const skipped = [
    ...(real ? [] : ['yolort and YOLOv8n, as no models were given']),
    ...(python ? [] : ["Python's pipeline"]),
  ];
  const outcome = await withFigures(measuring, (table) => table);
  if (outcome.figures?.includes(NO_PEER))
    skipped.push('the other two pipelines, for a family that they do not know');
  return { ...outcome, skipped };
}

/** @type {Step['run']} */
const timeKernels = (check, run) =>
  withFigures(checkKernels(check, run, 'timing'), (lines) => lines.replace(/^(?=.)/gm, '- '));

/** @type {Step[]} */
const STEPS = [
  { name: 'python', title: "Python's packages", prepares: true, minutes: 60, run: preparePython },
  {
    name: 'build',
    title: 'Building the kernels',
    prepares: true,
    minutes: 30,
    run: kernelPart('build'),
  },
  {
    name: 'provider',
    title: 'Loading the CUDA provider',
    prepares: true,
    needs: ['build'],
    minutes: 10,
    run: prepareProvider,
  },
  {
    name: 'kernels',
    title: "The kernels' cases",
    needs: ['build'],
    minutes: 15,
    run: kernelPart('kernels'),
  },
  {
    name: 'sanitizer',
    title: 'The kernels under compute-sanitizer',
    needs: ['build'],
    minutes: 10,
    run: kernelPart('sanitizer'),
  },
  {
    name: 'exact',
    title: "A model's exact results on the kernels",
    needs: ['build', 'python'],
    minutes: 10,
    run: compareWholeModel,
  },
  {
    name: 'operators',
    title: 'The operators on the provider',
    needs: ['provider'],
    minutes: 10,
    run: ({ staged }, run) => runSuite('test/cuda/provider.test.js', run, staged),
  },
  {
    name: 'models',
    title: 'Models in fp32 and fp16',
    needs: ['provider'],
    minutes: 30,
    run: networkSuite('models.test.js'),
  },
  {
    name: 'serving',
    title: 'Batches, tiles, concurrent calls and aborts',
    needs: ['provider'],
    minutes: 15,
    run: networkSuite('serving.test.js'),
  },
  {
    name: 'memory',
    title: 'Reloading, and running out of memory',
    needs: ['provider'],
    minutes: 15,
    run: networkSuite('memory.js'),
  },
  {
    name: 'frames',
    title: 'From 1080p frames to boxes',
    needs: ['provider'],
    minutes: 45,
    run: timeFrames,
  },
  {
    name: 'timing',
    title: "The kernels beside PyTorch's",
    needs: ['build', 'python'],
    minutes: 15,
    run: timeKernels,
  },
];

module.exports = { STEPS };
