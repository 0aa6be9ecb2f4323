// usage: node bench/activations.js MODEL...
// Each model on ONNX Runtime, before and after prepareModel with kernels: 'none'.
const { basename } = require('node:path');
const { InferenceSession, Tensor } = require('onnxruntime-node');
const { prepareModel } = require('../dist');
const { seededRandom } = require('../dist/base/random');

const RUNS = 100;
const DYNAMIC_DIMS = [1, 3, 480, 640];
/** @type {InferenceSession.SessionOptions} */
const OPTIONS = { intraOpNumThreads: 1, logSeverityLevel: 3 };

/** @type {(path: string) => Promise<object>} */
async function compare(path) {
  const { model, changes } = await prepareModel(path, { kernels: 'none' });
  const file = await InferenceSession.create(path, OPTIONS);
  const prepared = await InferenceSession.create(model, OPTIONS);
  const [input] = file.inputMetadata;
  if (!input?.isTensor) throw new Error(`${path} takes no tensor`);
  const dims = input.shape.map((length, axis) =>
    Number(length) > 0 ? Number(length) : (DYNAMIC_DIMS[axis] ?? 1),
  );
  const levels = Float32Array.from({ length: dims.reduce((a, b) => a * b) }, seededRandom(1));
  const feeds = { [input.name]: new Tensor(levels, dims) };

  const contenders = [file, prepared].map((session) => ({
    session,
    times: /** @type {number[]} */ ([]),
    output: /** @type {ArrayLike<unknown>} */ ([]),
  }));
  for (let run = 0; run < RUNS; run++) {
    for (const each of contenders) {
      const start = performance.now();
      each.output = Object.values(await each.session.run(feeds))[0]?.data ?? [];
      each.times.push(performance.now() - start);
    }
  }
  const [before = NaN, after = NaN] = contenders.map(
    ({ times }) => times.sort((a, b) => a - b)[RUNS >> 1],
  );
  const [expected = [], actual = []] = contenders.map(({ output }) => Array.from(output, Number));
  const difference = expected.reduce(
    (most, value, i) => Math.max(most, Math.abs(value - (actual[i] ?? NaN))),
    0,
  );
  return {
    model: basename(path),
    rewritten: changes.find(({ code }) => code === 'HARD_ACTIVATIONS')?.nodes.length ?? 0,
    'file ms': Number(before.toFixed(2)),
    'speed-up': Number((before / after).toFixed(2)),
    'largest difference': Number(difference.toPrecision(1)),
  };
}

async function main() {
  process.env.ORT_DISABLE_TELEMETRY ??= '1';
  const rows = [];
  for (const path of process.argv.slice(2)) rows.push(await compare(path));
  console.table(rows);
}

main();
