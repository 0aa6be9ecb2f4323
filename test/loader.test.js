const assert = require('node:assert/strict');
const { once } = require('node:events');
const { readFileSync, writeFileSync } = require('node:fs');
const { pathToFileURL } = require('node:url');
const { toPassOptions } = require('../dist/api/graph-options');
const { runOnce } = require('../dist/base/run-once');
const { inWorker, resolveModel } = require('../dist/loader/client');
const { scratchFolder } = require('./helpers/data');
const { SAMPLE_MODEL } = require('./helpers/sample');

const prepare = (model, options) => inWorker('prepare', model, toPassOptions({}, 'file'), options);

describe('the loader', () => {
  const scratch = scratchFolder();

  it("prepares a resolved model twice, whatever becomes of the caller's bytes", async () => {
    const bytes = readFileSync(SAMPLE_MODEL);
    const resolving = resolveModel(bytes);
    bytes.fill(0);
    const model = await resolving;
    assert.deepEqual(await prepare(model), await prepare(model));
    assert.ok(readFileSync(SAMPLE_MODEL).equals(model));
  });

  it('resolves a file to its path, and holds none of its bytes', async () => {
    assert.equal(await resolveModel(pathToFileURL(SAMPLE_MODEL)), SAMPLE_MODEL);
  });

  it('refuses bytes that are detached while it copies them', async () => {
    const bytes = new Uint8Array(9 * 2 ** 20);
    const resolving = resolveModel(bytes);
    structuredClone(bytes.buffer, { transfer: [bytes.buffer] });
    await assert.rejects(resolving, { code: 'INVALID_ARGUMENT' });
  });

  it('terminates the worker on an abort, and starts none after it', async () => {
    const controller = new AbortController();
    const preparing = prepare(SAMPLE_MODEL, controller);
    const [worker] = await once(process, 'worker');
    const exited = once(worker, 'exit');
    await once(worker, 'online');
    controller.abort();
    await assert.rejects(preparing, { code: 'ABORTED' });
    assert.deepEqual(await exited, [1]);
    await assert.rejects(prepare(scratch('absent.onnx'), controller), { code: 'ABORTED' });
  });

  it('fails when a worker ends without a reply', async () => {
    writeFileSync(scratch('silent.js'), '');
    await assert.rejects(runOnce(scratch('silent.js'), { workerData: {} }), {
      code: 'RUNTIME_ERROR',
    });
  });
});
