// usage: node bench/tasks.js IMAGE MODEL...
// The share of a 1080p frame's time that goes to all that follows the network's last layers, with 20
// objects and one thread: the graph's nodes, the copying of its outputs, and building the detections.
const { mkdtempSync, readdirSync, readFileSync, rmSync } = require('node:fs');
const { tmpdir } = require('node:os');
const { basename, join, resolve } = require('node:path');
const sharp = require('sharp');
const { getInstructionSet } = require('../dist');
const { checkDetectorOptions, toCompileOptions } = require('../dist/api/options');
const { toPixels } = require('../dist/image/pixels');
const { jobs } = require('../dist/loader/jobs');
const { decodeModel } = require('../dist/onnx/io/decode');
const { Scope } = require('../dist/onnx/scope');
const { Session } = require('../dist/runtime/session');
const { toSessionSetup } = require('../dist/runtime/settings');
const { fetchesOf, toDetections, toFeeds } = require('../dist/serve/feeds');

const FRAME = { width: 1920, height: 1080 };
const OBJECTS = 20;
const RUNS = 11;

/** @type {(values: number[]) => number} */
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1] ?? 0;

/** The profiler's names for the nodes that no layer depends on. @param {Uint8Array} bytes */
async function postprocessingIn(bytes) {
  const scope = new Scope(await decodeModel(bytes));
  const { nodes } = scope.graph;
  const layers = nodes.filter(({ op }) => op.endsWith('Conv'));
  const network = scope.upstream(layers.flatMap(({ outputs }) => outputs));
  return new Set(
    nodes.filter((node) => !network.has(node)).map(({ name }) => `${name}_kernel_time`),
  );
}

/** @type {(folder: string, names: Set<string>) => number} */
function millisecondsOf(folder, names) {
  /** @type {{ name: string, dur: number }[]} */
  const events = JSON.parse(readFileSync(join(folder, readdirSync(folder).join()), 'utf8'));
  const timesOf = (/** @type {string} */ name) =>
    events.filter((event) => event.name === name).map(({ dur }) => dur / 1000);
  return [...names].reduce((sum, name) => sum + median(timesOf(name)), 0);
}

/** @type {(model: string, data: Uint8Array) => Promise<void>} */
async function measure(model, data) {
  const options = toCompileOptions(checkDetectorOptions({}), getInstructionSet());
  const compiled = await jobs.compile(resolve(model), options);
  const { plan } = compiled;
  const folder = mkdtempSync(join(tmpdir(), 'halfbox-'));
  const profiling = { enableProfiling: true, profileFilePrefix: join(folder, 'p') };
  const session = await Session.load(
    compiled,
    toSessionSetup({ intraOpNumThreads: 1, ...profiling }, 'detector'),
  );
  const pixels = { ...toPixels({ data, ...FRAME }), original: FRAME };

  const detect = async (/** @type {number} */ scoreThreshold) => {
    const selection = { ...plan.defaults, scoreThreshold, maxDetections: OBJECTS };
    const start = performance.now();
    const run = await session.run(toFeeds(plan, [{ pixels, selection }]), fetchesOf(plan));
    const detections = toDetections(plan, run.outputs, 0);
    const total = performance.now() - start;
    return { detections, total, outside: total - run.milliseconds };
  };
  const { detections } = await detect(0);
  const threshold = Math.min(0.999 * (detections.at(-1)?.score ?? 0), plan.defaults.scoreThreshold);
  const runs = [];
  for (let run = 0; run < RUNS; run++) runs.push(await detect(threshold));
  session.endProfiling();
  await session.release();

  const inside = millisecondsOf(folder, await postprocessingIn(compiled.bytes));
  rmSync(folder, { recursive: true });
  const [total, outside] = [
    median(runs.map((run) => run.total)),
    median(runs.map((run) => run.outside)),
  ];
  const maskPixels = detections.reduce((sum, { mask }) => sum + (mask?.data.length ?? 0), 0);
  console.log(
    `${basename(model)}: ${detections.length} objects` +
      `${maskPixels > 0 ? ` with masks of ${(maskPixels / 1e6).toFixed(1)} megapixels` : ''}. ` +
      `${inside.toFixed(2)} ms in the graph and ${outside.toFixed(2)} ms outside it are ` +
      `${((100 * (inside + outside)) / total).toFixed(1)}% of ${total.toFixed(1)} ms.`,
  );
}

async function main() {
  const [image, ...models] = process.argv.slice(2);
  const data = await sharp(image).resize(FRAME).removeAlpha().raw().toBuffer();
  for (const model of models) await measure(model, data);
}

main();
