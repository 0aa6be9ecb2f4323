// `npm run check:cuda`: checks and times halfbox on an NVIDIA GPU, and writes a report for a bug.
const { existsSync, mkdirSync, rmSync, writeFileSync } = require('node:fs');
const { basename, dirname, join, relative, resolve } = require('node:path');
const { Command, InvalidArgumentError, Option } = require('commander');
const { Detector } = require('../../dist');
const { codeOf, HalfboxError, messageOf } = require('../../dist/base/errors');
const { PACKAGE_ROOT } = require('../../dist/runtime/library');
const { describeMachine, findGpu } = require('./machine');
const { formatReport, headlineOf } = require('./report');
const { runSteps } = require('./run-steps');
const { STEPS } = require('./steps');

const WORK = join(PACKAGE_ROOT, 'cmake-build', 'check-cuda');
const TEMPORARY = join(WORK, 'tmp');
/** npm runs a script in the package's folder, wherever it was called from. */
const CALLED_IN = process.env.INIT_CWD ?? process.cwd();
const CHOICES = STEPS.filter(({ prepares }) => !prepares).map(({ name }) => name);

/** @type {(given: string) => string} */
function existingFile(given) {
  const path = resolve(CALLED_IN, given);
  if (!existsSync(path)) throw new InvalidArgumentError('There is no such file.');
  return path;
}

/** @type {(given: string) => string[]} */
function stepNames(given) {
  const names = given.split(',');
  if (names.every((name) => CHOICES.includes(name))) return names;
  throw new InvalidArgumentError(`Choose from ${CHOICES.join(', ')}.`);
}

/** A fault in the user's files must not come after a long wait, and look like one of CUDA. @type {(model: string, image: string) => Promise<void>} */
async function tryOnCpu(model, image) {
  const detector = new Detector(model);
  const { detections } = await detector.detect(image).finally(() => detector.close());
  if (detections.length > 0) return;
  const message = `${basename(model)} finds nothing in ${basename(image)}. Give another --image.`;
  throw new HalfboxError('INVALID_ARGUMENT', message);
}

/** @typedef {{ image?: string, emulate?: boolean, python?: string, only?: string[], out: string }} Flags */

/** @type {(models: string[], flags: Flags, command: Command) => Promise<void>} */
async function check(models, { image, emulate = false, python, only, out }, command) {
  if (models.length > 0 !== !!image)
    command.error(
      'error: give models and --image together, with a photo that they find objects in',
    );
  process.env.HALFBOX_CACHE = '0';
  for (const model of models) await tryOnCpu(model, String(image));
  const capability = emulate ? undefined : await findGpu();
  const folder = resolve(CALLED_IN, out);
  const corpus = resolve(
    CALLED_IN,
    process.env.HALFBOX_CORPUS ?? join(PACKAGE_ROOT, '../shared/corpus'),
  );
  /** @type {import('./steps').Check} */
  const context = {
    root: PACKAGE_ROOT,
    work: WORK,
    staged: { cwd: join(WORK, 'package'), env: {} },
    corpus,
    given: { models, image, python: python?.includes('/') ? resolve(CALLED_IN, python) : python },
    capability,
    facts: {
      ...describeMachine(PACKAGE_ROOT, capability),
      'Test corpus': existsSync(corpus) ? 'present' : 'absent, so its models are skipped',
    },
    env: { ...process.env, ORT_DISABLE_TELEMETRY: '1', NO_COLOR: '1', TMPDIR: TEMPORARY },
  };
  for (const each of [folder, TEMPORARY]) mkdirSync(each, { recursive: true });
  const privateFolders = [corpus, ...[...models, ...(image ? [image] : [])].map(dirname)];
  const path = join(folder, 'report.md');
  /** @type {(results: import('./run-steps').Result[]) => string} */
  const reportOn = (results) =>
    formatReport({ facts: context.facts, results, emulate }, PACKAGE_ROOT, privateFolders);
  // After every step, so that a GPU that hangs the machine still leaves a report.
  const results = await runSteps(STEPS, context, {
    only,
    logs: folder,
    say: (text) => process.stderr.write(text),
    onProgress: (sofar) => writeFileSync(path, reportOn(sofar)),
  });
  // A step that was killed has not cleared up.
  rmSync(TEMPORARY, { recursive: true });
  console.log(`\n${reportOn(results)}`);
  console.error(
    `${headlineOf(results, emulate)} The report is ${relative(CALLED_IN, path)}, beside each step's log.`,
  );
  if (results.some(({ status }) => status === 'failed' || status === 'interrupted'))
    process.exitCode = 1;
}

new Command('npm run check:cuda --')
  .description(
    'Checks and times halfbox on an NVIDIA GPU, and writes a report to paste into a bug.',
  )
  .argument(
    '[models...]',
    'ONNX detectors to check and time as well',
    (/** @type {string} */ given, /** @type {string[]} */ all = []) => [
      ...all,
      existingFile(given),
    ],
  )
  .option('--image <file>', 'a photo in which those models find objects', existingFile)
  .option('--only <steps>', `some of ${CHOICES.join(', ')}, with commas between`, stepNames)
  .option(
    '--python <path>',
    'a Python with PyTorch, torchvision and onnxruntime-gpu, in place of a new one',
  )
  .addOption(
    new Option('--out <folder>', 'for the report and the logs').default(
      join(PACKAGE_ROOT, 'out/cuda'),
      'out/cuda',
    ),
  )
  .option('--emulate', 'rehearse with no GPU, and so with no timing')
  .action(check)
  .parseAsync()
  .catch((error) => {
    console.error(codeOf(error) ? `${messageOf(error)} [${codeOf(error)}]` : error);
    process.exitCode = 1;
  });
