// hf: models, from a mock of the Hub on this machine.
const assert = require('node:assert/strict');
const { spawn } = require('node:child_process');
const { once } = require('node:events');
const { existsSync, readdirSync, readFileSync, rmSync } = require('node:fs');
const { createServer } = require('node:http');
const { InferenceSession, prepareModel } = require('..');
const { scratchFolder } = require('./helpers/data');
const { infoOf, withDetector } = require('./helpers/detect');
const { ROOT } = require('./helpers/process');
const { withExternalWeights } = require('./helpers/protobuf');
const { assertFindsCodes, SAMPLE_MODEL, SAMPLE_IMAGE } = require('./helpers/sample');

const model = readFileSync(SAMPLE_MODEL);
const sketch = { bytes: () => model };
const NAME = 'hf:acme/codes/onnx/model.onnx';

describe('a model on Hugging Face', () => {
  const scratch = scratchFolder();
  const environment = { ...process.env };
  let files, requests, sendBody;
  const server = createServer((request, response) => {
    requests.push(request);
    const file = files[request.url];
    if (!file) return response.writeHead(404, { 'x-error-code': 'EntryNotFound' }).end();
    const [start, end] = (request.headers.range ?? `0-${file.length - 1}`)
      .match(/\d+/g)
      .map(Number);
    const body = file.subarray(start, end + 1);
    response.writeHead(206, {
      // Some mirrors send none.
      ...(request.url.includes('/main/') && { etag: '"1"' }),
      'content-length': body.length,
      'content-range': `bytes ${start}-${end}/${file.length}`,
    });
    return body.length > 1000 ? sendBody(response, body) : response.end(body);
  });
  const stored = () =>
    existsSync(scratch('home')) ? readdirSync(scratch('home'), { recursive: true }) : [];

  before(() => once(server.listen(0, '127.0.0.1'), 'listening'));
  beforeEach(() => {
    rmSync(scratch('home'), { recursive: true, force: true });
    Object.assign(process.env, {
      HF_ENDPOINT: `http://127.0.0.1:${server.address().port}`,
      HF_HOME: scratch('home'),
      HF_TOKEN: '',
    });
    [files, requests] = [{ '/acme/codes/resolve/main/onnx/model.onnx': model }, []];
    sendBody = (response, body) => response.end(body);
  });
  after(() => {
    for (const key of ['HF_ENDPOINT', 'HF_HOME', 'HF_TOKEN']) {
      if (key in environment) process.env[key] = environment[key];
      else delete process.env[key];
    }
    server.closeAllConnections();
    server.close();
  });

  it('is downloaded once, with progress, and then needs no network', async () => {
    const reports = [];
    const onDownload = (progress) => reports.push(progress);
    await Promise.all([
      withDetector(NAME, { onDownload }, async (d) =>
        assertFindsCodes((await d.detect(SAMPLE_IMAGE)).detections),
      ),
      infoOf(NAME),
    ]);
    assert.deepEqual(reports.at(-1), {
      file: 'onnx/model.onnx',
      loaded: model.length,
      total: model.length,
    });
    assert.equal(
      requests.filter(({ url }) => url.endsWith('.onnx')).length,
      2,
      'its size, and its bytes',
    );
    requests = [];
    await (await InferenceSession.create(NAME)).release();
    assert.equal(requests.length, 0);
  });

  it('comes with its weights and configuration, at a revision, with a token', async () => {
    const { model: bytes, weights } = await withExternalWeights(sketch, 'model.onnx_data');
    process.env.HF_TOKEN = 'hf_test';
    files = {
      '/acme/codes/resolve/v2/onnx/model.onnx': bytes,
      '/acme/codes/resolve/v2/onnx/model.onnx_data': weights,
      '/acme/codes/resolve/v2/config.json': Buffer.from('{}'),
    };
    await withDetector('hf:acme/codes@v2/onnx/model.onnx', {}, async (d) =>
      assertFindsCodes((await d.detect(SAMPLE_IMAGE)).detections),
    );
    assert.ok(existsSync(scratch('home/halfbox/acme/codes/v2/config.json')));
    assert.ok(requests.every(({ headers }) => headers.authorization === 'Bearer hf_test'));
  });

  it('leaves nothing behind when the connection breaks, and can be tried again', async () => {
    sendBody = (response, body) =>
      response.write(body.subarray(0, 300_000), () => response.destroy());
    await assert.rejects(prepareModel(NAME), { code: 'DOWNLOAD_FAILED' });
    assert.deepEqual(stored(), []);
    sendBody = (response, body) => response.end(body);
    await prepareModel(NAME);
  });

  it('leaves nothing behind when the process is killed', async () => {
    const child = spawn(process.execPath, ['bin/halfbox.js', 'inspect', NAME], { cwd: ROOT });
    sendBody = (response, body) =>
      response.write(body.subarray(0, 300_000), () => setTimeout(() => child.kill('SIGKILL'), 100));
    assert.deepEqual(await once(child, 'exit'), [null, 'SIGKILL']);
    assert.deepEqual(stored(), []);
  });

  it('stores nothing that is absent, no model, or outside its folder', async () => {
    files['/acme/codes/resolve/main/page.onnx'] = Buffer.from(
      '<!DOCTYPE html><html>Sign in</html>',
    );
    files['/acme/codes/resolve/main/sly.onnx'] = (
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
