// Tokens, proxies, retries and limits. These run on this thread, to save a worker for each case.
const assert = require('node:assert/strict');
const { mkdirSync, readFileSync, writeFileSync } = require('node:fs');
const { gzipSync } = require('node:zlib');
const { download } = require('../dist/hub/download');
const { fetchFile } = require('../dist/hub/fetch-file');
const { locateOnHub } = require('../dist/hub/location');
const { proxyDispatcher } = require('../dist/hub/proxy');
const { findToken } = require('../dist/hub/token');
const {
  breakAfter,
  mockHub,
  mockServer,
  MODEL_URL,
  NAME,
  serve,
  stallAfter,
} = require('./helpers/hub');
const { withExternalWeights } = require('./helpers/protobuf');
const { SAMPLE_MODEL } = require('./helpers/sample');

const FILE = Buffer.from(Array.from({ length: 3000 }, (_, i) => i % 251));
const NEWER = Buffer.alloc(FILE.length, 7);

const status = (code, headers) => (_, response) => response.writeHead(code, headers).end();
const serveWith = (headers) => (request, response, file) => serve(request, response, file, headers);
const downloadModel = () => download(locateOnHub(NAME), () => undefined);

async function fetchBytes(limit = FILE.length) {
  const model = locateOnHub(NAME);
  const connection = { dispatcher: proxyDispatcher(), token: await findToken() };
  try {
    const { bytes } = await fetchFile(connection, model, model.path, { bytes: limit, of: 'it' });
    return Buffer.from(bytes);
  } finally {
    await connection.dispatcher.destroy();
  }
}

const failsWithout = (secret, code, message) => (error) =>
  error.code === code && message.test(error.message) && !error.message.includes(secret);

describe('a transfer from Hugging Face', () => {
  const hub = mockHub(FILE);
  const sent = (header, server = hub) => server.requests.map(({ headers }) => headers[header]);
  let answerElsewhere;
  const elsewhere = mockServer((request, response) => answerElsewhere(request, response, FILE));
  beforeEach(() => void (answerElsewhere = serve));

  function logIn(name = 'token', token = 'hf_login') {
    mkdirSync(hub.home(), { recursive: true });
    writeFileSync(hub.home(name), `${token}\r\n`);
  }

  describe('with a token', () => {
    it('prefers the variables to the saved login', async () => {
      logIn();
      logIn('other', 'hf_other');
      for (const variables of [
        { HF_TOKEN: ' ' },
        { HF_TOKEN_PATH: '~/other' },
        { HF_TOKEN_PATH: '~' },
        { HF_TOKEN_PATH: '', HF_HUB_DISABLE_IMPLICIT_TOKEN: 'true' },
        { HUGGING_FACE_HUB_TOKEN: 'of-a-mirror' },
        { HF_TOKEN: 'hf_set\n' },
      ]) {
        Object.assign(process.env, variables);
        await fetchBytes();
      }
      assert.deepEqual(
        sent('authorization').map((header) => header?.replace('Bearer ', '')),
        ['hf_login', 'hf_other', undefined, undefined, 'of-a-mirror', 'hf_set'],
      );
    });

    it('gets a public file although the login has expired', async () => {
      logIn();
      hub.script = [status(401)];
      assert.deepEqual(await fetchBytes(), FILE);
      assert.deepEqual(sent('authorization'), ['Bearer hf_login', undefined]);
    });

    it('keeps it for a redirect on the Hub, and drops it once another origin is asked', async () => {
      process.env.HF_TOKEN = 'hf_secret';
      hub.script = [status(307, { location: MODEL_URL }), status(302, { location: elsewhere.url })];
      answerElsewhere = status(302, { location: hub.url + MODEL_URL });
      assert.deepEqual(await fetchBytes(), FILE);
      assert.deepEqual(sent('authorization'), ['Bearer hf_secret', 'Bearer hf_secret', undefined]);
      assert.deepEqual(sent('authorization', elsewhere), [undefined]);
    });

    it('never shows it, or a password, in an error', async () => {
      const echo = (code, headers) => (request, response) =>
        response.writeHead(code, request.headers.authorization, headers).end('secret');
      for (const [variables, answer, code, message] of [
        [{}, echo(400), 'DOWNLOAD_FAILED', /status 400/],
        [{}, echo(401), 'FILE_NOT_FOUND', /token in HF_TOKEN/],
        [{}, echo(403, { 'x-error-code': 'GatedRepo' }), 'FILE_NOT_FOUND', /Accept its terms/],
        [
          {},
          echo(302, { location: `http://a:secret@${hub.host}` }),
          'DOWNLOAD_FAILED',
          /redirects/,
        ],
        [{}, echo(302, { location: MODEL_URL }), 'DOWNLOAD_FAILED', /without end/],
        [{ HF_TOKEN: '“hf_secret”' }, serve, 'DOWNLOAD_FAILED', /HF_TOKEN/],
        [{ HF_ENDPOINT: `http://a:secret@${hub.host}` }, serve, 'DOWNLOAD_FAILED', /HF_ENDPOINT/],
        [{ HTTP_PROXY: `socks5://a:secret@${hub.host}` }, serve, 'DOWNLOAD_FAILED', /HTTP_PROXY/],
      ]) {
        Object.assign(process.env, { HF_TOKEN: 'hf_secret' }, variables);
        hub.answer = answer;
        await assert.rejects(downloadModel(), failsWithout('secret', code, message));
      }
    });
  });

  describe('behind a proxy', () => {
    for (const name of ['HTTP_PROXY', 'http_proxy', 'ALL_PROXY']) {
      it(`goes through ${name}, with its password and without a scheme`, async () => {
        process.env[name] = `me:p%40ss@${elsewhere.host}`;
        assert.deepEqual(await fetchBytes(), FILE);
        assert.equal(elsewhere.requests[0].url, hub.url + MODEL_URL);
        assert.deepEqual(sent('proxy-authorization', elsewhere), [`Basic ${btoa('me:p@ss')}`]);
        assert.equal(hub.requests.length, 0);
      });
    }

    it('asks HTTPS_PROXY for a tunnel without the token, and stops if it refuses', async () => {
      const HF_ENDPOINT = `https://${hub.host}`;
      Object.assign(process.env, {
        HF_ENDPOINT,
        HTTPS_PROXY: elsewhere.url,
        HF_TOKEN: 'hf_secret',
      });
      const tunnels = [];
      elsewhere.server.on('connect', ({ url, headers }, socket) => {
        tunnels.push([url, headers.authorization]);
        socket.on('error', () => undefined).end('HTTP/1.1 407 Who\r\n\r\n');
      });
      await assert.rejects(fetchBytes(), { code: 'DOWNLOAD_FAILED', message: /proxy.*407/ });
      assert.deepEqual(tunnels, [[hub.host, undefined]]);
    });

    it('stops when HTTP_PROXY wants a password', async () => {
      process.env.HTTP_PROXY = elsewhere.url;
      answerElsewhere = status(407);
      await assert.rejects(fetchBytes(), { code: 'DOWNLOAD_FAILED', message: /proxy.*407/ });
      assert.equal(elsewhere.requests.length, 1);
    });

    it('goes directly to the hosts in NO_PROXY', async () => {
      process.env.HTTP_PROXY = elsewhere.url;
      for (const NO_PROXY of ['127.0.0.1', `a.test, ${hub.host}`, 'a.test,*', '127.0.0.1:1']) {
        Object.assign(process.env, { NO_PROXY });
        await fetchBytes();
      }
      assert.deepEqual([hub.requests.length, elsewhere.requests.length], [3, 1]);
    });
  });

  describe('that fails', () => {
    const now = { 'retry-after': '0' };

    it('is tried again five times', async () => {
      hub.script = [408, 429, 500, 502, 504].map((code) => status(code, now));
      assert.deepEqual(await fetchBytes(), FILE);
      hub.answer = status(503, now);
      await assert.rejects(fetchBytes(), { code: 'DOWNLOAD_FAILED', message: /status 503/ });
      assert.equal(hub.requests.length, 12);
    });

    it('does not wait for long at the request of the server', async () => {
      const tomorrow = new Date(Date.now() + 86_400_000).toUTCString();
      for (const headers of [{ 'retry-after': tomorrow }, { ratelimit: '"resolvers";r=0;t=200' }]) {
        hub.script = [status(429, headers)];
        await assert.rejects(fetchBytes(), { code: 'DOWNLOAD_FAILED', message: /wait of \d+/ });
      }
    });

    it('resumes after a break and after a stall, and counts failures afresh', async () => {
      process.env.HF_HUB_DOWNLOAD_TIMEOUT = '0.5';
      hub.script = [...Array(5).fill(status(503, now)), stallAfter(1000), breakAfter(1000)];
      assert.deepEqual(await fetchBytes(), FILE);
      assert.equal(sent('range')[6], 'bytes=1000-2999');
    });

    it('is tried again when no headers come', async () => {
      process.env.HF_HUB_DOWNLOAD_TIMEOUT = '0.2';
      hub.script = [() => undefined];
      assert.deepEqual(await fetchBytes(), FILE);
    });

    for (const [server, headers, second] of [
      ['ignores If-Range', {}, serve],
      ['ignores Range', {}, (_, response, file) => response.end(file)],
      ['refuses the range', {}, status(416)],
      ['has no ETag', { etag: null }, serveWith({ etag: null })],
      ['has a weak ETag', { etag: 'W/"1"' }, serveWith({ etag: 'W/"1"' })],
      [
        'sends another range',
        { etag: '"1"' },
        serveWith({ etag: '"1"', 'content-range': 'bytes 1-2000/3000' }),
      ],
    ]) {
      it(`never joins two versions from a server that ${server}`, async () => {
        hub.files[MODEL_URL] = NEWER;
        hub.script = [
          (request, response) => breakAfter(1000, headers)(request, response, FILE),
          second,
        ];
        assert.deepEqual(await fetchBytes(), NEWER);
      });
    }
  });

  it('takes a body of unknown size, up to the limit', async () => {
    for (const answer of [
      serveWith({ 'content-length': null }),
      (request, response) =>
        serve(request, response, gzipSync(FILE), { 'content-encoding': 'gzip' }),
    ]) {
      hub.answer = answer;
      assert.deepEqual(await fetchBytes(), FILE);
      await assert.rejects(fetchBytes(FILE.length - 1), { code: 'MODEL_TOO_LARGE' });
    }
  });

  it('refuses a body whose end cannot be told from a break', async () => {
    hub.answer = ({ socket }) => socket.end('HTTP/1.0 200 OK\r\n\r\nhalf');
    await assert.rejects(fetchBytes(), { code: 'DOWNLOAD_FAILED', message: /its size/ });
  });

  describe('of several files', () => {
    let parts;
    before(async () => {
      parts = await withExternalWeights({ bytes: () => readFileSync(SAMPLE_MODEL) }, 'weights');
    });
    beforeEach(() => {
      hub.files = {
        [MODEL_URL]: parts.model,
        '/acme/codes/resolve/main/onnx/weights': parts.weights,
        '/acme/codes/resolve/main/config.json': Buffer.from('{}'),
      };
    });

    it('refuses each kind by its announced size', async () => {
      for (const [earlier, size, message] of [
        [[], 2 ** 31, /a model/],
        [[serve], 2 ** 32 + 1, /a weights file/],
        [[serve, serve], 2 ** 24 + 1, /a configuration/],
      ]) {
        hub.script = [...earlier, stallAfter(1, undefined, { 'content-length': size })];
        await assert.rejects(downloadModel(), { code: 'MODEL_TOO_LARGE', message });
      }
    });

    it('takes them all from one commit', async () => {
      const from = (commits) => [...commits].map((each) => serveWith({ 'x-repo-commit': each }));
      hub.script = from('abbbbb');
      assert.equal((await downloadModel()).get('onnx/model.onnx').commit, 'b');
      hub.script = from('abbbbc');
      await assert.rejects(downloadModel(), { code: 'DOWNLOAD_FAILED', message: /changed/ });
    });
  });
});
