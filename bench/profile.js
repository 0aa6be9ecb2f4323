// usage: node bench/profile.js MODEL [fp32|fp16] [baseline] [layers]
// Where a Detector's run on a 1080p frame spends its time, by operator or by layer. With "baseline",
// the runtime's own kernel does the convolutions. G/s is billions of multiply-adds a second, counted
// as the plain formula has them, so Winograd's method can pass the processor's peak.
const { mkdtempSync, readdirSync, readFileSync, rmSync } = require('node:fs');
const { tmpdir } = require('node:os');
const { join, resolve } = require('node:path');
const { getInstructionSet } = require('../dist');
const { checkDetectorOptions, toCompileOptions } = require('../dist/api/options');
const { generatedFrame } = require('../dist/cli/bench/frame');
const { fetchesOf, toFeeds } = require('../dist/serve/feeds');
const { Session } = require('../dist/runtime/session');
const { toSessionSetup } = require('../dist/runtime/settings');
const { jobs } = require('../dist/loader/jobs');

const RUNS = 30;

/** @typedef {{ cat: string, name: string, dur: number, args: Record<string, unknown> }} Event */

/** @type {(model: string, flags: string[]) => Promise<Event[]>} */
async function record(model, flags) {
  const precision = flags.includes('fp16') ? 'fp16' : 'fp32';
  const compiled = await jobs.compile(
    resolve(model),
    toCompileOptions(
      checkDetectorOptions({ precision }),
      flags.includes('baseline') ? undefined : getInstructionSet(),
    ),
  );
  const { plan } = compiled;
  const folder = mkdtempSync(join(tmpdir(), 'halfbox-'));
  const options = {
    intraOpNumThreads: 1,
    enableProfiling: true,
    profileFilePrefix: join(folder, 'p'),
  };
  const session = await Session.load(compiled, toSessionSetup(options));
  const frame = generatedFrame();
  const feeds = toFeeds(plan, [
    { pixels: { ...frame, original: frame }, selection: plan.defaults },
  ]);
  for (let run = 0; run < RUNS; run++) await session.run(feeds, fetchesOf(plan));
  session.endProfiling();
  await session.release();
  const events = JSON.parse(readFileSync(join(folder, readdirSync(folder).join()), 'utf8'));
  rmSync(folder, { recursive: true });
  return events;
}

/** @type {(shapes: unknown) => number[][]} */
const dimsOf = (shapes) =>
  /** @type {Record<string, number[]>[]} */ (shapes).flatMap((each) => Object.values(each));

/** @type {(event: Event, byLayer: boolean) => { kind: string, work: number }} */
function describeNode({ args }, byLayer) {
  const [inputs, [output = []]] = [dimsOf(args.input_type_shape), dimsOf(args.output_type_shape)];
  const name = String(args.op_name);
  if (!/(Blocked|Pair|First|Quantised)Conv$/.test(name))
    return { kind: byLayer ? `${name} ${output.join('×')}` : name, work: 0 };
  const [first = [], ...others] = inputs;
  const [from = [], to = []] = [inputs.at(-1), output].map((dims) => dims?.slice(2, 4));
  const second = others.find((dims) => dims.length === 4) ?? [];
  const layers = name.includes('Pair')
    ? [
        [first, from],
        [second, to],
      ]
    : [[first, to]];
  return {
    kind: [name, ...(byLayer ? layers.flat().map((dims) => dims.join('×')) : [])].join(' '),
    work: layers.reduce((sum, layer) => sum + layer.flat().reduce((a, b) => a * b), 0),
  };
}

/** @type {(model: string, flags: string[]) => Promise<void>} */
async function main(model, flags) {
  /** @type {Map<string, { kind: string, work: number, times: number[] }>} */
  const nodes = new Map();
  for (const event of await record(model, flags)) {
    if (event.cat !== 'Node' || nodes.get(event.name)?.times.push(event.dur)) continue;
    nodes.set(event.name, { ...describeNode(event, flags.includes('layers')), times: [event.dur] });
  }
  const all = { ms: 0, work: 0, count: 0 };
  /** @type {Map<string, typeof all>} */
  const rows = new Map([['in all', all]]);
  for (const { kind, work, times } of nodes.values()) {
    const ms = (times.sort((a, b) => a - b)[times.length >> 1] ?? 0) / 1000;
    const row = rows.get(kind) ?? { ms: 0, work: 0, count: 0 };
    rows.set(kind, row);
    for (const sum of [row, all])
      Object.assign(sum, { ms: sum.ms + ms, work: sum.work + work, count: sum.count + 1 });
  }
  for (const [kind, { ms, work, count }] of [...rows].sort(([, a], [, b]) => b.ms - a.ms)) {
    const rate = work > 0 ? `${(work / ms / 1e6).toFixed(0)} G/s` : '';
    if (ms >= all.ms / 500)
      console.log(`${ms.toFixed(2).padStart(7)} ms ${rate.padStart(8)}  ${count} × ${kind}`);
  }
}

main(process.argv[2] ?? '', process.argv.slice(3));
