// usage: node bench/sessions.js [--threads N] [--runs N] [--percentile P] [--precision NAME]
//                               [--image FILE] [--borrow] [--json] MODEL...
// Whole models, timed around `await session.run()`, on onnxruntime-node and on halfbox in turns.
// Their outputs are compared first. --borrow sets copyFeeds: false.
const { basename, join } = require('node:path');
const { parseArgs } = require('node:util');
const { sessionPair } = require('../test/helpers/session-pair');

process.env.HALFBOX_CACHE ??= '0';

const WARM_UP_RUNS = 2;

const { values: flags, positionals: paths } = parseArgs({
  allowPositionals: true,
  options: {
    threads: { type: 'string', default: '1' },
    runs: { type: 'string', default: '30' },
    percentile: { type: 'string', default: '50' },
    precision: { type: 'string' },
    image: { type: 'string', default: join(__dirname, '..', 'sample', 'parcels.jpg') },
    borrow: { type: 'boolean' },
    json: { type: 'boolean' },
  },
});

/** @type {(path: string) => Promise<object>} */
async function measure(path) {
  const { stock, ours, isRepaired, feeds, compare, release } = await sessionPair(
    path,
    flags.image,
    {
      intraOpNumThreads: Number(flags.threads),
      logSeverityLevel: 4,
      // Otherwise each side's threads would keep the cores busy during the other side's turn.
      extra: { session: { force_spinning_stop: '1' } },
    },
    {
      precision: /** @type {'fp16' | 'fp32' | undefined} */ (flags.precision),
      copyFeeds: !flags.borrow,
    },
  );
  const { agrees, difference } = await compare();
  const sides = [stock, ours].map((session) => ({ session, times: /** @type {number[]} */ ([]) }));
  for (let run = -WARM_UP_RUNS; run < Number(flags.runs); run++) {
    for (const { session, times } of sides) {
      const start = performance.now();
      await session.run(feeds);
      if (run >= 0) times.push(performance.now() - start);
    }
  }
  await release();
  const rank = Math.round(((Number(flags.runs) - 1) * Number(flags.percentile)) / 100);
  const [stockMs = NaN, halfboxMs = NaN] = sides.map(
    ({ times }) => times.sort((a, b) => a - b)[rank],
  );
  return {
    model: basename(path, '.onnx'),
    baseline: isRepaired ? 'repaired' : 'file',
    agrees,
    difference: Number(difference.toPrecision(1)),
    stockMs: Number(stockMs.toFixed(2)),
    halfboxMs: Number(halfboxMs.toFixed(2)),
    speedup: Number((stockMs / halfboxMs).toFixed(2)),
  };
}

async function main() {
  const rows = [];
  for (const path of paths) rows.push(await measure(path));
  if (flags.json) console.log(JSON.stringify(rows, undefined, 2));
  else console.table(rows);
}

main();
