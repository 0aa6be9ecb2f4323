// A mock of the Hub on this machine, and an environment that knows of no other.
const { createHash } = require('node:crypto');
const { once } = require('node:events');
const { rmSync } = require('node:fs');
const { createServer } = require('node:http');
const { scratchFolder } = require('./data');

const NAME = 'hf:acme/codes/onnx/model.onnx';
const MODEL_URL = '/acme/codes/resolve/main/onnx/model.onnx';
const VARIABLES = /^(HF_|HUGGING_FACE_|TRANSFORMERS_|XDG_CACHE_HOME$|HOME$|USERPROFILE$)|_proxy$/i;

/** Honours Range, but not If-Range. Returns the body to send. A null header is left out. */
function writeHead(request, response, file, overrides = {}) {
  const start = Number(request.headers.range?.match(/\d+/)[0] ?? 0);
  const headers = {
    etag: `"${createHash('md5').update(file).digest('hex')}"`,
    'content-length': file.length - start,
    'content-range': start ? `bytes ${start}-${file.length - 1}/${file.length}` : null,
    ...overrides,
  };
  const given = Object.entries(headers).filter(([, value]) => value !== null);
  response.writeHead(start ? 206 : 200, Object.fromEntries(given));
  return file.subarray(start);
}

const serve = (request, response, file, headers) =>
  response.end(writeHead(request, response, file, headers));

function stallAfter(bytes, then = () => undefined, headers = {}) {
  return (request, response, file) => {
    const body = writeHead(request, response, file, headers);
    if (body.length <= bytes) response.end(body);
    else response.write(body.subarray(0, bytes), () => then(response));
  };
}

/** It pauses first, since a client drops what it has not yet read when the connection breaks. */
const breakAfter = (bytes, headers) =>
  stallAfter(bytes, (response) => setTimeout(() => response.destroy(), 50), headers);

/** A server for the length of a suite, which lists each test's requests. */
function mockServer(handle) {
  const mock = { requests: [] };
  mock.server = createServer((request, response) => {
    mock.requests.push(request);
    handle(request, response);
  });
  before(async () => {
    await once(mock.server.listen(0, '127.0.0.1'), 'listening');
    mock.host = `127.0.0.1:${mock.server.address().port}`;
    mock.url = `http://${mock.host}`;
  });
  beforeEach(() => void (mock.requests = []));
  afterEach(() => mock.server.closeAllConnections());
  after(() => void mock.server.close());
  return mock;
}

function setVariables(entries) {
  for (const name of Object.keys(process.env)) if (VARIABLES.test(name)) delete process.env[name];
  Object.assign(process.env, entries);
}

/** Requests for files that it has go to each function of `script` in turn, and then to `answer`. */
function mockHub(model) {
  const scratch = scratchFolder();
  const original = Object.entries(process.env).filter(([name]) => VARIABLES.test(name));
  const hub = mockServer((request, response) => {
    const file = hub.files[request.url];
    if (file) (hub.script.shift() ?? hub.answer)(request, response, file);
    else response.writeHead(404, { 'x-error-code': 'EntryNotFound' }).end();
  });
  hub.home = (...path) => scratch('home', ...path);
  beforeEach(() => {
    const home = hub.home();
    rmSync(home, { recursive: true, force: true });
    setVariables({ HF_ENDPOINT: hub.url, HF_HOME: home, HOME: home, USERPROFILE: home });
    Object.assign(hub, { files: { [MODEL_URL]: model }, script: [], answer: serve });
  });
  after(() => setVariables(Object.fromEntries(original)));
  return hub;
}

module.exports = { breakAfter, mockHub, mockServer, MODEL_URL, NAME, serve, stallAfter };
