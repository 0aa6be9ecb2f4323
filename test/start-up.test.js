const assert = require('node:assert/strict');
const { copyFileSync, mkdirSync, readFileSync } = require('node:fs');
const { toPassOptions } = require('../dist/api/graph-options');
const { runOnce } = require('../dist/base/run-once');
const { Session } = require('../dist/runtime/session');
const { toSessionSetup } = require('../dist/runtime/settings');
const { trivialModel } = require('../dist/runtime/warm-up');
const { inWorker } = require('../dist/loader/client');
const { scratchFolder } = require('./helpers/data');
const { runScript } = require('./helpers/process');
const { SAMPLE_MODEL } = require('./helpers/sample');

const WORKER = require.resolve('../dist/loader/worker.js');

describe('starting up', () => {
  const scratch = scratchFolder();

  it('loads no code for graphs, families, downloads, evaluation or tracking on the main thread', () => {
    const { stdout } = runScript(`
      await new halfbox.Detector('sample/qr-codes.onnx').detect('sample/parcels.jpg');
      console.log(JSON.stringify(Object.keys(require.cache)));`);
    const slow =
      /dist.(graph.(passes|match)|families.table|hub.fetch|eval.evaluate|tracking.(?!on-demand)\w)|node_modules.(sharp|yaml|@bufbuild)/;
    assert.deepEqual(
      JSON.parse(stdout).filter((file) => slow.test(file)),
      [],
    );
  });

  it("starts the decoder's thread while the model loads, but not for raw pixels", () => {
    const threadsAfter = (image) =>
      runScript(`
        let workers = 0;
        process.on('worker', () => workers++);
        await new halfbox.Detector('absent.onnx').detect(${image}).catch(() => console.log(workers));`)
        .stdout;
    assert.equal(threadsAfter("'sample/parcels.jpg'"), '2\n');
    assert.equal(threadsAfter('{ data: new Uint8Array(3), width: 1, height: 1 }'), '1\n');
  });

  it('warms the runtime up with a model that loads', async () => {
    const session = await Session.load({ bytes: trivialModel() }, toSessionSetup({}));
    assert.deepEqual([session.ports.inputs[0].name, session.ports.outputs[0].name], ['x', 'y']);
    await session.release();
  });

  it("has the loader's worker in one file, with the licences of what it holds", async () => {
    mkdirSync(scratch('dist/loader'), { recursive: true });
    copyFileSync(WORKER, scratch('dist/loader/worker.js'));
    const options = toPassOptions({ precision: 'fp16' }, 'file');
    const workerData = { job: 'prepare', source: SAMPLE_MODEL, options };
    const alone = await runOnce(scratch('dist/loader/worker.js'), { workerData });
    assert.deepEqual(alone, await inWorker('prepare', SAMPLE_MODEL, options));
    const licences = readFileSync(`${WORKER}.LICENSE.txt`, 'utf8');
    for (const name of ['@bufbuild/protobuf', 'onnx-buf', 'valibot'])
      assert.match(licences, new RegExp(`^${name} \\d`, 'm'));
  });
});
