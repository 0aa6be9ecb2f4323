// usage: pipeline.js halfbox|Node
// The two pipelines in Node. contender.js says what they are sent, and what they answer.
const { readFileSync } = require('node:fs');
const { createInterface } = require('node:readline');
const { Detector } = require('../../dist');
const { toCandidate } = require('../../dist/cli/bench/agreement');
const { BaselinePipeline } = require('../../dist/cli/bench/baseline-pipeline');
const { toPixels } = require('../../dist/image/pixels');
const { LOG_ONLY_FATAL } = require('../../dist/runtime/settings');

/** @typedef {import('./contender').Setup} Setup */
/** @typedef {import('./contender').Turn} Turn */
/** @typedef {(frames: import('../../dist/image/pixels').Pixels[]) => Promise<Turn['outcomes']>} Pipeline */

/** @type {(setup: Setup) => Promise<Pipeline>} */
async function withHalfbox({ model, options }) {
  const detector = new Detector(model, options);
  await detector.ready;
  return async (frames) => {
    const results = await Promise.all(frames.map((frame) => detector.detect(frame)));
    return results.map(({ detections }) => ({ boxes: detections.map(toCandidate) }));
  };
}

/** @type {(setup: Setup) => Promise<Pipeline>} */
async function withOnnxruntimeNode({ peerModel, peerDevice, plan, batchSize }) {
  const session = await require('onnxruntime-node').InferenceSession.create(peerModel, {
    executionProviders: [peerDevice],
    logSeverityLevel: LOG_ONLY_FATAL,
  });
  const baseline = new BaselinePipeline(session, plan);
  return async (frames) => {
    const outcomes = [];
    for (let first = 0; first < frames.length; first += batchSize)
      outcomes.push(...(await baseline.detectBatch(frames.slice(first, first + batchSize))));
    return outcomes;
  };
}

async function main() {
  const lines = createInterface({ input: process.stdin })[Symbol.asyncIterator]();
  /** @type {Setup} */
  const setup = JSON.parse((await lines.next()).value);
  const frames = Array.from({ length: setup.frames }, () =>
    toPixels({ data: readFileSync(setup.framePath), ...setup.frame }),
  );
  const detect = await (process.argv[2] === 'halfbox' ? withHalfbox : withOnnxruntimeNode)(setup);
  for await (const calls of lines) {
    /** @type {Turn} */
    const turn = { milliseconds: [], outcomes: [] };
    while (turn.milliseconds.length < Number(calls)) {
      const start = performance.now();
      turn.outcomes = await detect(frames);
      turn.milliseconds.push(performance.now() - start);
    }
    console.log(JSON.stringify(turn));
  }
}

main();
