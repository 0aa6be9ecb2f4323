// halfbox's side of bench/peers.py, models.py and tasks.py. Each line of input is a request, and gets one line of answer.
const { readFileSync, writeFileSync } = require('node:fs');
const { join } = require('node:path');
const { createInterface } = require('node:readline');
const { Detector, InferenceSession, Tensor } = require('../dist');
const { measure } = require('../dist/cli/bench/measure');
const { WORKLOADS } = require('../dist/cli/bench/workloads');
const { numbersOf } = require('../dist/onnx/stored-tensor');
const { decodeImage } = require('../dist/image/decode');

/** @type {Map<string, Detector>} */
const detectors = new Map();
/** @type {Map<string, import('../dist').InferenceSession>} */
const sessions = new Map();

/** @typedef {Pick<import('../dist').DetectorOptions, 'precision' | 'threads'>} Options */

const requests = {
  /** Saves each workload's inputs as fp32. @param {string} folder */
  describe: (folder) =>
    WORKLOADS.map(({ name, op, attributes, constants, makeData }, index) => ({
      name,
      op,
      mode: attributes.mode?.value,
      constants: constants.map((constant) => constant && Array.from(numbersOf(constant) ?? [])),
      inputs: makeData().map(({ dims, values }, i) => {
        const path = join(folder, `${index}-${i}`);
        writeFileSync(path, values);
        return { path, dims };
      }),
    })),

  /** @param {string} name */
  async kernel(name) {
    const workload = WORKLOADS.find((each) => each.name === name);
    return workload && (await measure(workload, 'fp32', 5, 1)).halfboxMs;
  },

  /** @param {string} model @param {string} image @param {Options} options */
  async detect(model, image, options = { threads: 1 }) {
    const key = JSON.stringify([model, options]);
    const detector = detectors.get(key) ?? new Detector(model, options);
    detectors.set(key, detector);
    const frame = await decodeImage(image);
    const start = performance.now();
    const { detections } = await detector.detect(frame);
    return { count: detections.length, ms: performance.now() - start };
  },

  /**
   * Feeds a file of fp32, and writes the first output beside it.
   * @param {string} model @param {{ path: string, dims: number[] }} input @param {Options} options
   */
  async run(model, { path, dims }, { precision, threads }) {
    const key = JSON.stringify([model, precision, threads]);
    const session =
      sessions.get(key) ??
      (await InferenceSession.create(model, {
        precision: precision === 'auto' ? undefined : precision,
        intraOpNumThreads: threads,
        copyFeeds: false,
      }));
    sessions.set(key, session);
    const values = new Float32Array(new Uint8Array(readFileSync(path)).buffer);
    const feeds = { [String(session.inputNames[0])]: new Tensor('float32', values, dims) };
    const start = performance.now();
    const [output] = Object.values(await session.run(feeds));
    const ms = performance.now() - start;
    writeFileSync(`${path}.out`, /** @type {Float32Array} */ (output?.data));
    return { ms };
  },
};

async function main() {
  for await (const line of createInterface({ input: process.stdin })) {
    const [name, ...given] = /** @type {[keyof typeof requests, never, never, never]} */ (
      JSON.parse(line)
    );
    console.log(JSON.stringify(await requests[name](...given)));
  }
}

main();
