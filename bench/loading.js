// usage: node bench/loading.js MODEL [--photo JPEG] [--rounds 15] [--threads N] [--size 640]
//   [--caches off,empty,warm]
// The time from starting a process to its first result, against onnxruntime-node's. The sides take
// turns, so that a change in the machine's speed falls on all alike. Run `npm run build` first.
const { spawnSync } = require('node:child_process');
const { mkdtempSync, rmSync } = require('node:fs');
const { tmpdir } = require('node:os');
const { join, resolve } = require('node:path');
const { parseArgs } = require('node:util');

const ROOT = join(__dirname, '..');

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    photo: { type: 'string' },
    rounds: { type: 'string', default: '15' },
    caches: { type: 'string', default: 'off,empty,warm' },
    threads: { type: 'string' },
    size: { type: 'string', default: '640' },
  },
});
const model = resolve(positionals[0] ?? '');
const photo = values.photo && resolve(values.photo);
const [size, threads] = [Number(values.size), values.threads && Number(values.threads)];

/** A program that prints the clock's nanoseconds and its CPU microseconds at its first result. */
const program = (/** @type {string} */ body) => `(async () => {
  const [model, photo, size, threads] = ${JSON.stringify([model, photo, size, threads])};
  ${body}
  const { user, system } = process.cpuUsage();
  console.log(JSON.stringify([String(process.hrtime.bigint()), user + system]));
})()`;

const sessionOf = (/** @type {string} */ library, /** @type {string} */ fill = '') => `
  const { InferenceSession, Tensor } = require(${JSON.stringify(library)});
  const loading = InferenceSession.create(model, threads ? { intraOpNumThreads: threads } : {});
  const input = new Float32Array(3 * size * size);
  ${fill}
  const session = await loading;
  await session.run({ [session.inputNames[0]]: new Tensor(input, [1, 3, size, size]) });`;

const detectorOn = (/** @type {string} */ image) => `
  const { Detector } = require(${JSON.stringify(ROOT)});
  await new Detector(model, threads ? { threads } : {}).detect(${image});`;

// The least that a program needs for a photo. It decodes no boxes.
const FILL_WITH_SHARP = `
  const resized = require('sharp')(photo).resize(size, size, { fit: 'contain' });
  const pixels = await resized.removeAlpha().raw().toBuffer();
  for (let i = 0; i < size * size; i++)
    for (let c = 0; c < 3; c++) input[c * size * size + i] = pixels[3 * i + c] / 255;`;

const COMMAND = `
  const flags = threads ? ['--threads', String(threads)] : [];
  const { main } = require(${JSON.stringify(join(ROOT, 'dist/cli/main'))});
  await main(['node', 'halfbox', 'detect', model, photo, ...flags]);`;

/** In each group, the first side is what the others are compared with. @type {[string, string][][]} */
const groups = [
  [
    ['onnxruntime-node', sessionOf('onnxruntime-node')],
    ['InferenceSession', sessionOf(ROOT)],
    [
      'Detector, raw frame',
      detectorOn(
        '{ data: new Uint8Array(3 * size * size), width: size, height: size, channels: 3 }',
      ),
    ],
  ],
];
if (photo) {
  groups.push([
    ['onnxruntime-node and sharp', sessionOf('onnxruntime-node', FILL_WITH_SHARP)],
    ['Detector, photo', detectorOn('photo')],
    ['halfbox detect', COMMAND],
  ]);
}

const scratch = mkdtempSync(join(tmpdir(), 'halfbox-'));

/** Each gives the variables for one process. @type {Record<string, () => NodeJS.ProcessEnv>} */
const CACHES = {
  off: () => ({ HALFBOX_CACHE: '0' }),
  empty: () => {
    rmSync(join(scratch, 'empty'), { recursive: true, force: true });
    return { HALFBOX_CACHE: '1', HALFBOX_CACHE_DIR: join(scratch, 'empty') };
  },
  warm: () => ({ HALFBOX_CACHE: '1', HALFBOX_CACHE_DIR: join(scratch, 'warm') }),
};

/**
 * In milliseconds. The clock is the system's, so two processes can compare its readings.
 * @param {{ body: string, cache: string }} side
 */
function measure({ body, cache }) {
  const env = { ...process.env, ORT_DISABLE_TELEMETRY: '1', ...CACHES[cache]?.() };
  const start = process.hrtime.bigint();
  const child = spawnSync(process.execPath, ['-e', program(body)], {
    cwd: ROOT,
    env,
    encoding: 'utf8',
  });
  if (child.status !== 0) throw new Error(child.stderr);
  const [end, cpu] = JSON.parse(child.stdout.trim().split('\n').at(-1) ?? '');
  return { elapsed: Number(BigInt(end) - start) / 1e6, cpu: cpu / 1e3 };
}

const median = (/** @type {number[]} */ list) =>
  list.toSorted((a, b) => a - b)[list.length >> 1] ?? NaN;

function compare(/** @type {[string, string][]} */ group) {
  const sides = group.flatMap(([name, body], i) =>
    (i === 0 ? [''] : values.caches.split(',')).map((cache) => ({ name, body, cache })),
  );
  // This fills the warm cache, and brings the files into the system's.
  sides.forEach(measure);
  const rounds = Array.from({ length: Number(values.rounds) }, () => sides.map(measure));
  const of = (/** @type {number} */ side, /** @type {'elapsed' | 'cpu'} */ what) =>
    rounds.map((round) => round[side]?.[what] ?? NaN);
  console.table(
    sides.map(({ name, cache }, side) => ({
      side: name,
      cache,
      'median ms': Math.round(median(of(side, 'elapsed'))),
      ratio: Number((median(of(side, 'elapsed')) / median(of(0, 'elapsed'))).toFixed(2)),
      'least ms': Math.round(Math.min(...of(side, 'elapsed'))),
      'CPU ms': Math.round(median(of(side, 'cpu'))),
    })),
  );
}

try {
  groups.forEach(compare);
} finally {
  rmSync(scratch, { recursive: true });
}
