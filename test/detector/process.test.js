// A busy detector must never abort or hang the process that it is a guest in.
const assert = require('node:assert/strict');
const { cpSync, symlinkSync } = require('node:fs');
const { join } = require('node:path');
const { scratchFolder } = require('../helpers/data');
const { ROOT, runNode, runScript } = require('../helpers/process');
const { SAMPLE_MODEL, SAMPLE_IMAGE } = require('../helpers/sample');

const [model, photo] = [SAMPLE_MODEL, SAMPLE_IMAGE].map((path) => JSON.stringify(path));
const CREATE = `const detector = new halfbox.Detector(${model}, { concurrency: 2 });`;
// At any moment, files are being decoded and frames run.
const stockUSY = `
  const frame = { data: new Uint8Array(1920 * 1080), width: 1920, height: 1080 };
  for (const image of [${photo}, ${photo}, frame]) {
    (async () => { for (;;) await detector.detect(image); })();
  }`;
const WARM = `await detector.detect(${photo});`;
const outcome = ({ status, signal, stdout }) => ({ status, signal, stdout });
const exited = (status, stdout = '') => ({ status, signal: null, stdout });

describe('Detector in a process', () => {
  const scratch = scratchFolder();

  it('keeps it alive for a pending call, and not while idle', () => {
    const script = `${CREATE} detector.detect(${photo}).then((r) => console.log(r.detections.length))`;
    assert.deepEqual(outcome(runScript(script)), exited(0, '3\n'));
  });

  for (const [title, ending, status] of [
    ['process.exit', 'process.exit(7)', 7],
    ['an uncaught exception', "throw new Error('expected')", 1],
  ]) {
    it(`survives ${title} while loading, decoding and running`, () => {
      for (const [start, delay] of [
        ['', 40],
        ['await detector.ready;', 30],
        [WARM, 5],
        [WARM, 25],
      ]) {
        const script = `${CREATE} ${start} ${stockUSY} setTimeout(() => { ${ending} }, ${delay});`;
        assert.deepEqual(outcome(runScript(script)), exited(status));
      }
    });
  }

  it('survives busy workers that are terminated, throw or exit, and then its own exit', () => {
    const inWorker = `
      const halfbox = require('halfbox');
      const { parentPort } = require('node:worker_threads');
      parentPort.on('message', (how) => { if (how === 'throw') throw new Error(); process.exit(); });
      (async () => { ${CREATE} ${WARM} ${stockUSY} parentPort.postMessage('busy'); })();`;
    const result = runScript(`
      const { Worker } = require('node:worker_threads');
      for (const [i, how] of ['terminate', 'throw', 'exit', 'terminate', 'terminate', 'last'].entries()) {
        const worker = new Worker(${JSON.stringify(inWorker)}, { eval: true }).on('error', () => {});
        await require('node:events').once(worker, 'message');
        await new Promise((resolve) => setTimeout(resolve, 4 * i));
        if (how === 'last') process.exit(7);
        how === 'terminate' ? worker.terminate() : worker.postMessage(how);
        await new Promise((resolve) => worker.on('exit', resolve));
      }`);
    assert.deepEqual(outcome(result), exited(7));
  });

  it('shares it with onnxruntime-node, whichever comes first', () => {
    const ours = `${CREATE} console.log((await detector.detect(${photo})).detections.length);`;
    const baseline = `
      const ort = require('onnxruntime-node');
      const session = await ort.InferenceSession.create(${model});
      const blank = new ort.Tensor(new Float32Array(3 * 320 * 320), [1, 3, 320, 320]);
      console.log((await session.run({ picture: blank })).detections.size);
      await session.release();`;
    assert.deepEqual(outcome(runScript(`${baseline} ${ours}`)), exited(0, '0\n3\n'));
    assert.deepEqual(outcome(runScript(`${ours} ${baseline} ${WARM}`)), exited(0, '3\n0\n'));
  });

  it('lets a forgotten detector be collected', () => {
    const script = `
      const halfbox = require('halfbox');
      const registry = new FinalizationRegistry(() => process.exit(7));
      (async () => { ${CREATE} ${WARM} registry.register(detector); })().then(() => setInterval(gc, 10));`;
    assert.deepEqual(outcome(runNode(['--expose-gc', '-e', script])), exited(7));
  });

  it('names the fix when its addon is missing', () => {
    for (const name of ['dist', 'package.json'])
      cpSync(join(ROOT, name), scratch(name), { recursive: true });
    symlinkSync(join(ROOT, 'node_modules'), scratch('node_modules'), 'junction');
    const script = `new (require(${JSON.stringify(scratch())}).Detector)(${model}).ready.catch((e) => console.log(e.code, e.message))`;
    assert.match(
      runScript(script, { HALFBOX_PREBUILD: undefined }).stdout,
      /^ADDON_UNAVAILABLE .*node-gyp rebuild.*C\+\+17/,
    );
  });
});
