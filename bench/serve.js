// halfbox's side of bench/peers.py. Each line of input is a request, and gets one line of answer.
const { writeFileSync } = require('node:fs');
const { join } = require('node:path');
const { createInterface } = require('node:readline');
const { Detector } = require('../dist');
const { measure } = require('../dist/cli/bench/measure');
const { WORKLOADS } = require('../dist/cli/bench/workloads');
const { numbersOf } = require('../dist/onnx/stored-tensor');
const { decodeImage } = require('../dist/image/decode');

/** @type {Map<string, Detector>} */
const detectors = new Map();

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

  /** @param {string} model @param {string} image */
  async detect(model, image) {
    const detector = detectors.get(model) ?? new Detector(model, { threads: 1 });
    detectors.set(model, detector);
    const { detections, timings } = await detector.detect(await decodeImage(image));
    return { count: detections.length, ms: timings.total };
  },
};

async function main() {
  for await (const line of createInterface({ input: process.stdin })) {
    const [name, first, second] = /** @type {[keyof typeof requests, string, string]} */ (
      JSON.parse(line)
    );
    console.log(JSON.stringify(await requests[name](first, second)));
  }
}

main();
