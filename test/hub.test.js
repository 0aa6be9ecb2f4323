// hf: models, from a mock of the Hub on this machine. The network's part is in hub-transfer.test.js.
const assert = require('node:assert/strict');
const { execFile, spawn } = require('node:child_process');
const { once } = require('node:events');
const { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } = require('node:fs');
const { dirname, join } = require('node:path');
const { promisify } = require('node:util');
const { Detector, InferenceSession, prepareModel } = require('..');
const { offlineVariable } = require('../dist/hub/environment');
const { fetchModel } = require('../dist/hub/fetch-model');
const { locateOnHub } = require('../dist/hub/location');
const { inWorker } = require('../dist/loader/client');
const { infoOf, withDetector } = require('./helpers/detect');
const { breakAfter, mockHub, NAME, serve, stallAfter } = require('./helpers/hub');
const { ROOT } = require('./helpers/process');
const { withExternalWeights } = require('./helpers/protobuf');
const { assertFindsCodes, SAMPLE_MODEL, SAMPLE_IMAGE } = require('./helpers/sample');

const model = readFileSync(SAMPLE_MODEL);
const sketch = { bytes: () => model };

describe('a model on Hugging Face', () => {
  const hub = mockHub(model);
  const stored = () => (existsSync(hub.home()) ? readdirSync(hub.home(), { recursive: true }) : []);
  const modelRequests = () => hub.requests.filter(({ url }) => url.endsWith('.onnx')).length;

  it('is downloaded once, with progress for each caller, and then needs no network', async () => {
    const reports = [[], []];
    const [first, second] = reports.map((list) => ({ onDownload: (each) => list.push(each) }));
    await Promise.all([
      withDetector(NAME, first, async (d) =>
        assertFindsCodes((await d.detect(SAMPLE_IMAGE)).detections),
      ),
      infoOf(NAME, second),
    ]);
    const whole = { file: 'onnx/model.onnx', loaded: model.length, total: model.length };
    assert.deepEqual([reports[0].at(-1), reports[1].at(-1)], [whole, whole]);
    assert.equal(modelRequests(), 1);
    hub.requests = [];
    process.env.HF_HUB_OFFLINE = '1';
    await (await InferenceSession.create(NAME)).release();
    assert.equal(hub.requests.length, 0);
  });

  it('comes with its weights and configuration, at a revision, with a token', async () => {
    const { model: bytes, weights } = await withExternalWeights(sketch, 'model.onnx_data');
    process.env.HF_TOKEN = 'hf_test';
    hub.files = {
      '/acme/codes/resolve/v2/onnx/model.onnx': bytes,
      '/acme/codes/resolve/v2/onnx/model.onnx_data': weights,
      '/acme/codes/resolve/v2/config.json': Buffer.from('{}'),
    };
    await withDetector('hf:acme/codes@v2/onnx/model.onnx', {}, async (d) =>
      assertFindsCodes((await d.detect(SAMPLE_IMAGE)).detections),
    );
    assert.ok(existsSync(hub.home('halfbox/acme/codes/v2/config.json')));
    assert.ok(hub.requests.every(({ headers }) => headers.authorization === 'Bearer hf_test'));
  });

  it('leaves nothing behind when the download fails, and can be tried again', async () => {
    hub.script = [breakAfter(1000), (_, response) => response.writeHead(400).end()];
    await assert.rejects(prepareModel(NAME), { code: 'DOWNLOAD_FAILED' });
    assert.deepEqual(stored(), []);
    assert.deepEqual(readFileSync(await fetchModel(NAME, {})), model);
  });

  it('leaves nothing behind when the process is killed', async () => {
    const child = spawn(process.execPath, ['bin/halfbox.js', 'inspect', NAME], { cwd: ROOT });
    hub.script = [stallAfter(300_000, () => child.kill('SIGKILL'))];
    assert.deepEqual(await once(child, 'exit'), [null, 'SIGKILL']);
    assert.deepEqual(stored(), []);
  });

  it('is cancelled by closing its detector', async () => {
    let detector;
    await new Promise((resolve) => {
      hub.script = [stallAfter(1000, resolve)];
      detector = new Detector(NAME);
    });
    await detector.close();
    await assert.rejects(detector.ready, { code: 'CLOSED' });
    assert.deepEqual(stored(), []);
  });

  it('outlives callbacks that throw or reject, and lets an abort end the process', async () => {
    hub.files['/acme/codes/resolve/main/stalls.onnx'] = model;
    hub.script = [serve];
    hub.answer = stallAfter(1000);
    process.env.HF_HUB_DOWNLOAD_TIMEOUT = '1000';
    const script = `
      const { fetchModel } = require('./dist/hub/fetch-model');
      const { inWorker } = require('./dist/loader/client');
      const callbacks = [() => { throw new Error('thrown'); }, () => Promise.reject(Object.create(null))];
      Promise.all(callbacks.map((onDownload) => fetchModel('${NAME}', { onDownload }))).then(() => {
        const controller = new AbortController();
        const options = { signal: controller.signal, onDownload: () => controller.abort() };
        return inWorker('prepare', 'hf:acme/codes/stalls.onnx', {}, options);
      }).catch(({ code }) => console.log(code));`;
    const { stdout, stderr } = await promisify(execFile)(process.execPath, ['-e', script], {
      cwd: ROOT,
    });
    assert.equal(stdout, 'ABORTED\n');
    assert.deepEqual(
      stderr.match(/(?<=^\(node:\d+\) )\S+/gm),
      Array(2).fill('[HALFBOX_CALLBACK_FAILED]'),
    );
    assert.deepEqual(
      stored().filter((path) => path.endsWith('.onnx')),
      [join('halfbox/acme/codes/main/onnx/model.onnx')],
    );
  });

  it('goes on for a late caller when the first one aborts', async () => {
    let finish, second;
    hub.script = [
      stallAfter(1000, (response) => (finish = () => response.end(model.subarray(1000)))),
    ];
    const controller = new AbortController();
    const reports = [];
    const first = inWorker(
      'prepare',
      NAME,
      {},
      {
        signal: controller.signal,
        onDownload() {
          second = fetchModel(NAME, { onDownload: ({ loaded }) => reports.push(loaded) });
          controller.abort();
        },
      },
    );
    await assert.rejects(first, { code: 'ABORTED' });
    assert.deepEqual(reports, [1000]);
    finish();
    assert.deepEqual(readFileSync(await second), model);
    assert.equal(modelRequests(), 1);
  });

  it('is cancelled when the last caller aborts, and can be asked for again at once', async () => {
    const controller = new AbortController();
    let closed;
    hub.script = [
      (_, response) => {
        closed = once(response, 'close');
        controller.abort();
      },
    ];
    process.env.HF_HUB_DOWNLOAD_TIMEOUT = '1000';
    await assert.rejects(inWorker('prepare', NAME, {}, controller), { code: 'ABORTED' });
    const [path] = await Promise.all([fetchModel(NAME, {}), closed]);
    assert.deepEqual(readFileSync(path), model);
  });

  it('is refused without a request when a variable says to stay offline', async () => {
    const settings = ['1', 'true', 'ON', 'Yes'].map((value) => ['HF_HUB_OFFLINE', value]);
    for (const [name, value] of [...settings, ['TRANSFORMERS_OFFLINE', '1']]) {
      Object.assign(process.env, { HF_HUB_OFFLINE: '', [name]: value });
      await assert.rejects(prepareModel(NAME), { code: 'DOWNLOAD_FAILED', message: RegExp(name) });
    }
    assert.equal(hub.requests.length, 0);
    for (const value of ['0', 'false', 'off']) {
      process.env.HF_HUB_OFFLINE = value;
      assert.equal(offlineVariable(), undefined);
    }
  });

  it('is kept under HF_HOME or XDG_CACHE_HOME, with ~ and variables expanded', () => {
    process.env.HF_TEST_DISK = hub.home('$&');
    for (const [HF_HOME, XDG_CACHE_HOME, expected] of [
      ['~/hf', '', hub.home('hf')],
      ['~', '', hub.home()],
      ['$HF_TEST_DISK/a', '', hub.home('$&/a')],
      ['${HF_TEST_DISK}b', '', hub.home('$&b')],
      [hub.home('$HF_UNSET/~'), '', hub.home('$HF_UNSET/~')],
      ['', '~/cache', hub.home('cache/huggingface')],
      ['', '', hub.home('.cache/huggingface')],
    ]) {
      Object.assign(process.env, { HF_HOME, XDG_CACHE_HOME });
      assert.equal(locateOnHub(NAME).folder, join(expected, 'halfbox/acme/codes/main'));
    }
  });

  it('is still found where an earlier version put it without expanding', async () => {
    Object.assign(process.env, { HF_HOME: hub.home('$HF_TEST_DISK'), HF_TEST_DISK: 'disk' });
    const path = hub.home('$HF_TEST_DISK/halfbox/acme/codes/main/onnx/model.onnx');
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, model);
    assert.equal(await fetchModel(NAME, {}), path);
  });

  it('stores nothing that is absent, no model, or outside its folder', async () => {
    hub.files['/acme/codes/resolve/main/page.onnx'] = Buffer.from(
      '<!DOCTYPE html><html>Sign in</html>',
    );
    hub.files['/acme/codes/resolve/main/sly.onnx'] = (
      await withExternalWeights(sketch, '../weights')
    ).model;
    for (const [name, code] of [
      ['hf:acme/codes/absent.onnx', 'FILE_NOT_FOUND'],
      ['hf:acme/codes/page.onnx', 'INVALID_MODEL'],
      ['hf:acme/codes/sly.onnx', 'FILE_NOT_FOUND'],
      ['hf:acme/codes', 'INVALID_ARGUMENT'],
      ['hf:acme/codes/../../model.onnx', 'INVALID_ARGUMENT'],
      ['hf:../codes/model.onnx', 'INVALID_ARGUMENT'],
    ]) {
      await assert.rejects(prepareModel(name), { code }, name);
    }
    assert.deepEqual(stored(), []);
  });
});
