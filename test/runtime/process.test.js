// How halfbox behaves as a guest in a process.
const assert = require('node:assert/strict');
const { spawnSync } = require('node:child_process');
const { writeFileSync } = require('node:fs');
const { InferenceSession } = require('../..');
const { Session } = require('../../dist/runtime/session');
const { toSessionSetup } = require('../../dist/runtime/settings');
const { toFeed } = require('../../dist/runtime/tensors');
const { scratchFolder } = require('../helpers/data');
const { Sketch } = require('../helpers/graph');
const { ROOT, runNode, runScript } = require('../helpers/process');
const { tensor } = require('../helpers/tensors');

/** Takes as many turns as it is told to. */
function loopModel() {
  const g = new Sketch();
  const body = g.subgraph((b) => {
    b.input('turn', 'int64', []);
    b.output('again', 'bool', b.op('Identity', [b.input('go', 'bool', [])]), []);
    b.output('next', 'float16', b.op('HardSigmoid', [b.input('carried', 'float16')]));
  });
  const inputs = [g.input('turns', 'int64', []), g.constant('bool', 1), g.constant('float16', [1])];
  return g.output('y', 'float16', g.op('Loop', inputs, { body })).bytes();
}

const turns = (count) => ({ turns: tensor('int64', [count], []) });

describe('in a process', () => {
  const scratch = scratchFolder();
  before(async () => writeFileSync(scratch('loop.onnx'), await loopModel()));

  const create = () =>
    `await halfbox.InferenceSession.create(${JSON.stringify(scratch('loop.onnx'))}, { logSeverityLevel: 4 })`;
  const run = (count) => `session.run({ turns: new halfbox.Tensor('int64', [${count}], []) })`;
  const FOREVER = 2 ** 50;
  const outcome = ({ status, signal, stdout }) => ({ status, signal, stdout });

  it('keeps the event loop turning while it runs', async () => {
    const session = await InferenceSession.create(scratch('loop.onnx'));
    let ticks = 0;
    const timer = setInterval(() => ticks++, 1);
    // A blocked loop would deliver at most one tick for each run.
    let runs = 0;
    for (; ticks <= 2 * runs + 5 && runs < 5; runs++) await session.run(turns(100_000));
    clearInterval(timer);
    await session.release();
    assert.ok(ticks > 2 * runs + 5);
  });

  it('aborts a running and a waiting job, and goes on', async () => {
    const session = await Session.load(
      { bytes: await loopModel() },
      toSessionSetup({ logSeverityLevel: 4 }),
    );
    const start = (count, signal) =>
      session.run([toFeed('turns', turns(count).turns)], ['y'], undefined, signal);
    const signal = AbortSignal.timeout(20);
    await Promise.all(
      [1, 2].map(() => assert.rejects(start(FOREVER, signal), { code: 'ABORTED' })),
    );
    assert.deepEqual((await start(1)).outputs[0].dims, [1]);
    await session.release();
  });

  it('loads by import, with the same classes as by require', () => {
    const script = `
      import { createRequire } from 'node:module';
      import * as halfbox from 'halfbox';
      const required = createRequire(import.meta.url)('halfbox');
      const session = ${create()};
      console.log(Object.keys(required).every((name) => halfbox[name] === required[name]), (await ${run(1)}).y.type);`;
    assert.equal(runNode(['--input-type=module', '-e', script]).stdout, 'true float16\n');
  });

  it('waits for a pending run, but not for an idle session', () => {
    const result = runScript(
      `const session = ${create()}; ${run(20000)}.then(() => console.log('done'));`,
    );
    assert.deepEqual(outcome(result), { status: 0, signal: null, stdout: 'done\n' });
  });

  for (const [title, ending, status] of [
    ['process.exit', 'process.exit(7)', 7],
    ['an uncaught exception', "throw new Error('expected')", 1],
  ]) {
    it(`survives ${title} mid-run`, () => {
      const result = runScript(
        `const session = ${create()}; ${run(FOREVER)}; ${run(1)}; setTimeout(() => { ${ending} }, 30);`,
      );
      assert.deepEqual(outcome(result), { status, signal: null, stdout: '' });
    });
  }

  it('survives workers that are terminated at any point', () => {
    const inWorker = `
      const halfbox = require('halfbox');
      const { parentPort, workerData } = require('node:worker_threads');
      (async () => {
        const session = ${create()};
        parentPort.postMessage('ready');
        for (;;) await Promise.all([${run('workerData')}, ${run(1)}]);
      })();`;
    const result = runScript(`
      const { Worker } = require('node:worker_threads');
      for (const [i, workerData] of [${FOREVER}, 1, 1, 1, 1, 1].entries()) {
        const worker = new Worker(${JSON.stringify(inWorker)}, { eval: true, workerData });
        await require('node:events').once(worker, 'message');
        await new Promise((resolve) => setTimeout(resolve, 3 * i));
        await worker.terminate();
      }
      console.log('done');`);
    assert.deepEqual(outcome(result), { status: 0, signal: null, stdout: 'done\n' });
  });

  it('refuses to load with more threads than can start, and goes on', function () {
    // Only Linux counts stacks as data, and ASan cannot start under this limit.
    if (process.platform !== 'linux' || process.env.LD_PRELOAD?.includes('asan')) this.skip();
    const script = `
      require('./test/helpers/small-models');
      const { InferenceSession } = require('halfbox');
      const load = (options) =>
        InferenceSession.create(${JSON.stringify(scratch('loop.onnx'))}, options).then(
          (session) => session.release().then(() => 'loaded'),
          ({ code }) => code,
        );
      (async () => {
        console.log(await load({ intraOpNumThreads: 256 }));
        console.log(await load({ executionMode: 'parallel', interOpNumThreads: 256 }));
        console.log(await load({ intraOpNumThreads: 2 ** 30 }));
        console.log(await load({ intraOpNumThreads: 3 }));
      })();`;
    const limited = 'ulimit -s 65536; ulimit -d 3000000; exec "$@"';
    const result = spawnSync('sh', ['-c', limited, 'sh', process.execPath, '-e', script], {
      cwd: ROOT,
      encoding: 'utf8',
      timeout: 50_000,
      killSignal: 'SIGKILL',
    });
    const stdout = 'RUNTIME_ERROR\nRUNTIME_ERROR\nINVALID_ARGUMENT\nloaded\n';
    assert.deepEqual(outcome(result), { status: 0, signal: null, stdout });
  });

  it("turns the runtime's telemetry off, unless the user has chosen", () => {
    const script = 'halfbox.getInstructionSet(); console.log(process.env.ORT_DISABLE_TELEMETRY);';
    assert.equal(runScript(script, { ORT_DISABLE_TELEMETRY: undefined }).stdout, '1\n');
    assert.equal(runScript(script, { ORT_DISABLE_TELEMETRY: '0' }).stdout, '0\n');
  });
});
