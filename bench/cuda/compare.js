// usage: node bench/cuda/compare.js [--python PATH] [--rehearse] IMAGE MODEL...
// From raw 1080p frames to boxes on CUDA, in fp16: halfbox, onnxruntime-node and Python, in turns.
// It prints a Markdown table. With --rehearse, the two peers run on the CPU and nothing is timed.
const assert = require('node:assert/strict');
const { mkdtempSync, rmSync, writeFileSync } = require('node:fs');
const { tmpdir } = require('node:os');
const { basename, join, resolve } = require('node:path');
const { parseArgs } = require('node:util');
const sharp = require('sharp');
const { Detector, prepareModel } = require('../../dist');
const { checkDetectorOptions, toCompileOptions } = require('../../dist/api/options');
const { codeOf, messageOf } = require('../../dist/base/errors');
const { percentiles } = require('../../dist/base/percentiles');
const { agreementOf } = require('../../dist/cli/bench/agreement');
const { letThreadsRest } = require('../../dist/cli/rest');
const { UNCHANGED } = require('../../dist/geometry/mapping');
const { place } = require('../../dist/geometry/placement');
const { inWorker } = require('../../dist/loader/client');
const { Contender } = require('./contender');
const { HEADING, rowOf, TARGETS } = require('./table');

const { values: flags, positionals } = parseArgs({
  options: { python: { type: 'string' }, rehearse: { type: 'boolean', default: false } },
  allowPositionals: true,
});

const FRAME = { width: 1920, height: 1080 };
/** How many frames come at a time, and how many such calls make one turn. */
const LOADS = [
  { frames: 1, calls: flags.rehearse ? 1 : 30 },
  { frames: 16, calls: flags.rehearse ? 1 : 4 },
];
const [WARM_UP_ROUNDS, ROUNDS] = flags.rehearse ? [0, 1] : [1, 7];
/** Those whose postprocessing both peers have. */
const PEER_FAMILIES = ['yolort', 'yolov5', 'yolov8', 'yolov8-nms', 'yolov10'];
/** @type {import('../../dist').DetectorOptions} */
const OPTIONS = { device: 'cuda', precision: 'fp16', rect: false };

/** @typedef {import('./contender').Setup} Setup */

/** With a batch of one, if the model cannot have this size. @type {(model: string, batchSize: number) => Promise<import('../../dist').ModelInfo>} */
async function infoOf(model, batchSize) {
  const detector = new Detector(model, { ...OPTIONS, batchSize });
  try {
    return await detector.ready;
  } catch (error) {
    if (batchSize > 1 && codeOf(error) === 'UNSUPPORTED_OPTION') return infoOf(model, 1);
    throw error;
  } finally {
    await detector.close();
  }
}

/** @type {(setup: Setup) => Contender[]} */
function contendersFor(setup) {
  const inNode = (/** @type {string} */ name) =>
    new Contender(name, [process.execPath, join(__dirname, 'pipeline.js'), name], setup);
  if (!PEER_FAMILIES.includes(setup.plan.family) || setup.plan.task !== 'detect')
    return [inNode('halfbox')];
  // PyTorch would not start with the fakes of NVIDIA's libraries.
  const env = flags.rehearse ? { LD_LIBRARY_PATH: '' } : {};
  const script = join(__dirname, 'pipeline.py');
  const inPython = flags.python
    ? [new Contender('Python', [flags.python, '-B', script], setup, env)]
    : [];
  return [inNode('halfbox'), inNode('Node'), ...inPython];
}

/** @typedef {import('./contender').Turn['outcomes']} Outcomes */

/** The count shows duplicates, which would all match one box. @type {(actual: Outcomes, expected: Outcomes, threshold: number) => boolean} */
function covers(actual, expected, threshold) {
  const agreement = agreementOf(expected, actual, threshold);
  const found = actual.flatMap(({ boxes = [] }) => boxes).length;
  return !!agreement && agreement.matched === agreement.of && agreement.of <= found;
}

/** @type {(contenders: Contender[], setup: Setup) => Promise<void>} */
async function checkBoxes(contenders, { plan, frames }) {
  const found = [];
  for (const contender of contenders) found.push((await contender.run(1)).outcomes);
  const [ours = [], ...peers] = found;
  const threshold = plan.defaults.scoreThreshold;
  assert.ok(agreementOf(ours, ours, threshold)?.of, 'It is sure of no object in this photo.');
  peers.forEach((theirs, i) => {
    const [first, second] = [ours, theirs].map((outcomes) => JSON.stringify(outcomes[0]?.boxes));
    assert.ok(
      theirs.length === frames &&
        covers(theirs, ours, threshold) &&
        covers(ours, theirs, threshold),
      `halfbox finds ${first}, but the ${contenders[i + 1]?.name} pipeline finds ${second}`,
    );
  });
}

/** Median milliseconds a frame. @type {(contenders: Contender[], calls: number, frames: number) => Promise<number[]>} */
async function timeInTurns(contenders, calls, frames) {
  /** @type {number[][]} */
  const times = contenders.map(() => []);
  for (let round = 0; round < WARM_UP_ROUNDS + ROUNDS; round++) {
    for (const [i, contender] of contenders.entries()) {
      await letThreadsRest();
      const { milliseconds } = await contender.run(calls);
      if (round >= WARM_UP_ROUNDS) times[i]?.push(...milliseconds);
    }
  }
  return times.map((each) => percentiles(each).p50 / frames);
}

/** @type {(model: string, framePath: string, peerModel: string) => Promise<void>} */
async function compare(model, framePath, peerModel) {
  const { plan } = await inWorker(
    'compile',
    model,
    toCompileOptions(checkDetectorOptions(OPTIONS)),
  );
  // The peers get the best that they could have: a sound fp16 graph of standard operators.
  const prepared = await prepareModel(model, {
    device: 'cuda',
    precision: 'fp16',
    kernels: 'none',
  });
  writeFileSync(peerModel, prepared.model);
  const placement = place(FRAME, { ...plan.geometry, graphMapping: UNCHANGED });
  for (const { frames, calls } of LOADS) {
    const { batchSize, arithmetic } = await infoOf(model, frames);
    const options = { ...OPTIONS, batchSize };
    const peerDevice = flags.rehearse ? 'cpu' : 'cuda';
    /** @type {Setup} */
    const setup = {
      model,
      options,
      peerModel,
      peerDevice,
      plan,
      placement,
      framePath,
      frame: FRAME,
      frames,
      batchSize,
    };
    const contenders = contendersFor(setup);
    try {
      await checkBoxes(contenders, setup);
      const times = await timeInTurns(contenders, calls, frames);
      console.log(
        rowOf({ name: basename(model), frames, batchSize, arithmetic, times }, flags.rehearse),
      );
    } finally {
      await Promise.all(contenders.map((contender) => contender.stop()));
    }
  }
}

async function main() {
  const [image, ...models] = positionals;
  const folder = mkdtempSync(join(tmpdir(), 'halfbox-'));
  try {
    const framePath = join(folder, 'frame.rgb');
    const frame = sharp(image, { autoOrient: true }).resize({ ...FRAME, fit: 'contain' });
    writeFileSync(framePath, await frame.toColourspace('srgb').removeAlpha().raw().toBuffer());
    console.log(`${TARGETS}\n\n${HEADING}`);
    for (const model of models) {
      await compare(resolve(model), framePath, join(folder, 'peer.onnx')).catch((error) => {
        console.error(`${basename(model)}: ${messageOf(error)}`);
        process.exitCode = 1;
      });
    }
  } finally {
    rmSync(folder, { recursive: true });
  }
}

main();
