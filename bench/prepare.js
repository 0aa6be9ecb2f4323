// usage: node bench/prepare.js MODEL
// The time and memory that prepareModel takes, on a model and on ten copies of it in one graph.
const { execFileSync } = require('node:child_process');
const { mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } = require('node:fs');
const { tmpdir } = require('node:os');
const { join } = require('node:path');
const { prepareModel } = require('../dist');
const { decodeModel } = require('../dist/onnx/io/decode');
const { encodeModel } = require('../dist/onnx/io/encode');
const { namesDefinedIn } = require('../dist/onnx/ir');
const { renameValues } = require('../dist/onnx/rename');

const RUNS = 5;

/** @typedef {{ milliseconds: number, peak: number }} Cost `peak` is in sizes of the larger file. */

/** @type {(bytes: Uint8Array, copies: number) => Promise<Uint8Array>} */
async function repeat(bytes, copies) {
  const whole = await decodeModel(bytes);
  for (let copy = 1; copy < copies; copy++) {
    const { graph } = await decodeModel(bytes);
    const rename = (/** @type {string} */ name) => `${copy}/${name}`;
    renameValues(graph, new Map(namesDefinedIn(graph).map((name) => [name, rename(name)])));
    for (const node of graph.nodes) whole.graph.nodes.push({ ...node, name: rename(node.name) });
    for (const [name, weights] of graph.initializers)
      whole.graph.initializers.set(rename(name), weights);
    for (const list of /** @type {const} */ (['inputs', 'outputs', 'valueInfo'])) {
      whole.graph[list].push(
        ...graph[list].map((value) => ({ ...value, name: rename(value.name) })),
      );
    }
  }
  return encodeModel(whole);
}

/** @type {(path: string, precision: import('../dist').Precision) => Promise<Cost>} */
async function measureHere(path, precision) {
  const [idle, start] = [process.memoryUsage.rss(), performance.now()];
  const { model } = await prepareModel(path, { precision, kernels: 'all' });
  const milliseconds = performance.now() - start;
  // The counter of getrusage would start at the parent's size.
  const peak = 1024 * Number(/VmHWM:\s*(\d+)/.exec(readFileSync('/proc/self/status', 'utf8'))?.[1]);
  return { milliseconds, peak: (peak - idle) / Math.max(statSync(path).size, model.length) };
}

/** The median time and the highest peak, each from a new process. @type {(path: string, precision: string) => Cost} */
function measure(path, precision) {
  const costs = Array.from({ length: RUNS }, () => {
    const printed = execFileSync(process.execPath, [__filename, path, precision], {
      encoding: 'utf8',
    });
    return /** @type {Cost} */ (JSON.parse(printed));
  });
  const times = costs.map(({ milliseconds }) => milliseconds).sort((a, b) => a - b);
  return {
    milliseconds: times[RUNS >> 1] ?? NaN,
    peak: Math.max(...costs.map(({ peak }) => peak)),
  };
}

/** @type {(path: string) => Promise<void>} */
async function compare(path) {
  const folder = mkdtempSync(join(tmpdir(), 'halfbox-'));
  const { model: half } = await prepareModel(path, { precision: 'fp16', kernels: 'none' });
  const rows = [];
  try {
    for (const [from, bytes, to] of /** @type {const} */ ([
      ['fp32', readFileSync(path), 'fp32'],
      ['fp32', readFileSync(path), 'fp16'],
      ['fp16', half, 'fp32'],
    ])) {
      for (const copies of [1, 10]) {
        const file = join(folder, 'model.onnx');
        writeFileSync(file, await repeat(bytes, copies));
        const { milliseconds, peak } = measure(file, to);
        rows.push({
          from,
          to,
          copies,
          ms: Math.round(milliseconds),
          peak: Number(peak.toFixed(2)),
        });
      }
    }
  } finally {
    rmSync(folder, { recursive: true });
  }
  console.table(rows);
}

const [path = '', precision] = process.argv.slice(2);
if (precision === 'fp16' || precision === 'fp32') {
  measureHere(path, precision).then((cost) => console.log(JSON.stringify(cost)));
} else {
  compare(path);
}
