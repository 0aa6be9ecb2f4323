// The process that makes, loads and runs mutants for mutants.js. It reads a list of
// [subject, seed], and writes a line for each as soon as it is over.
require('./small-models');
const assert = require('node:assert/strict');
const { readFileSync, writeSync } = require('node:fs');
const { HalfboxError, instructionSets, prepareModel, setInstructionSet } = require('../..');
const { seededRandom } = require('../../dist/base/random');
const { decodeModel } = require('../../dist/onnx/io/decode');
const { encodeModel } = require('../../dist/onnx/io/encode');
const { noisyImage, withDetector } = require('./detect');
const { ourSession } = require('./graph');
const { mutateBytes, mutateGraph, mutateNode } = require('./mutate');
const { NODES, PUBLIC_NODES, graphOf, runUnchecked } = require('./operator-nodes');
const { noise } = require('./tensors');
const { yolortSketch } = require('./yolort');

const MAX_MEMORY_KB = 2 * 2 ** 20;
const SETS = instructionSets().filter(({ supported }) => supported);
const SKETCHES = { yolort: { preprocess: 32 }, 'yolort-half': { type: 'float16' } };
const OPTIONS = [
  {},
  { precision: 'fp16' },
  { precision: 'fp32', kernels: 'all' },
  { kernels: 'none', legacyResize: 'pytorch' },
];

async function runSession(bytes, options, feedFor) {
  const session = await ourSession(bytes, options);
  try {
    await session.run(Object.fromEntries(session.inputMetadata.map((x) => [x.name, feedFor(x)])));
  } finally {
    await session.release();
  }
}

async function tryOperator(op, pick) {
  const node = structuredClone(pick(NODES[op]));
  for (let edits = pick([1, 1, 2, 3]); edits > 0; edits--) mutateNode(node, pick);
  const { sketch, feeds } = graphOf(op, node);
  const bytes = await sketch.bytes();
  const running =
    op in PUBLIC_NODES
      ? runSession(bytes, {}, ({ name }) => feeds[name])
      : runUnchecked(bytes, feeds, feeds);
  await running.catch((error) => {
    // An operator must refuse an absurd size itself. Only this process's limit stopped that one.
    assert.doesNotMatch(error.message, /bad_alloc|failed to allocate/i);
    throw error;
  });
}

function feedLike({ type, shape = [] }) {
  const dims = shape.map((length) =>
    Number.isInteger(length) && length >= 0 && length <= 1280 ? length : 64,
  );
  if (typeof shape[0] === 'string') dims[0] = 1;
  const isSmall = dims.reduce((count, length) => count * length, 1) < 2 ** 23;
  return noise(type === 'float16' ? type : 'float32', isSmall ? dims : [], 1, [0, 1]);
}

const originals = {};

async function tryModel(subject, pick, random) {
  const sketch = SKETCHES[subject];
  const original = sketch
    ? (originals[subject] ??= await yolortSketch(sketch).bytes())
    : readFileSync(subject);
  const model = await decodeModel(original);
  for (let edits = pick([1, 1, 2, 5]); edits > 0; edits--) mutateGraph(model, pick);
  let bytes = await encodeModel(model);
  if (random() < 0.1) bytes = mutateBytes(bytes, pick, random);
  const options = pick(OPTIONS);
  await pick([
    () => runSession(bytes, options, feedLike),
    async () => runSession((await prepareModel(bytes, options)).model, {}, feedLike),
    () => withDetector(bytes, { ...options, threads: 1 }, (it) => it.detect(noisyImage(40, 30))),
  ])();
}

/** Gives 'ran', or the code of a refusal. Any other error is a fault, and ends the process. */
async function tryMutant(subject, seed) {
  const random = seededRandom(seed);
  const pick = (items) => items[Math.floor(random() * items.length)];
  setInstructionSet(pick(subject in NODES ? SETS : SETS.slice(0, 1)).name);
  try {
    await (subject in NODES ? tryOperator : tryModel)(subject, pick, random);
    return 'ran';
  } catch (error) {
    // The loader gives this start to the message of any error that the passes did not foresee.
    const isForeseen = !error.message.startsWith('Cannot prepare the model');
    if (error instanceof HalfboxError && isForeseen) return error.code;
    throw error;
  }
}

process.once('message', async (mutants) => {
  for (const [subject, seed] of mutants) {
    const outcome = await tryMutant(subject, seed);
    assert.ok(process.resourceUsage().maxRSS < MAX_MEMORY_KB, 'It took too much memory.');
    writeSync(1, `${outcome}\n`);
  }
  process.disconnect();
});
