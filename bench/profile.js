// usage: node bench/profile.js MODEL [fp32|fp16] [baseline] [layers]
// Where a Detector's run on a 1080p frame spends its time, by operator or by layer. With "baseline",
// the runtime's own kernel does the convolutions.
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

/** @type {(model: string, flags: string[]) => Promise<void>} */
async function main(model, flags) {
  /** @type {Map<string, { kind: string, times: number[] }>} */
  const nodes = new Map();
  for (const { cat, name, dur, args } of await record(model, flags)) {
    if (cat !== 'Node') continue;
    const shapes =
      JSON.stringify([args.input_type_shape, args.output_type_shape]).match(/\[[\d,]{7,}\]/g) ?? [];
    const kind = [
      args.op_name,
      ...(flags.includes('layers') ? new Set([shapes[0], shapes[1], shapes.at(-1)]) : []),
    ].join(' ');
    if (!nodes.get(name)?.times.push(dur)) nodes.set(name, { kind, times: [dur] });
  }
  /** @type {Map<string, number[]>} */
  const kinds = new Map();
  for (const { kind, times } of nodes.values()) {
    const median = times.sort((a, b) => a - b)[times.length >> 1] ?? 0;
    kinds.set(kind, [...(kinds.get(kind) ?? []), median / 1000]);
  }
  const rows = [...kinds].map(([kind, times]) => ({
    kind,
    count: times.length,
    ms: times.reduce((a, b) => a + b),
  }));
  const total = rows.reduce((sum, { ms }) => sum + ms, 0);
  for (const { kind, count, ms } of rows.sort((a, b) => b.ms - a.ms)) {
    if (ms >= total / 500) console.log(`${ms.toFixed(2).padStart(7)} ms  ${count} × ${kind}`);
  }
  console.log(`${total.toFixed(2).padStart(7)} ms  in all`);
}

main(process.argv[2] ?? '', process.argv.slice(3));
