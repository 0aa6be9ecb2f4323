// usage: node traced.js PROJECT
// PROJECT has halfbox and @vercel/nft installed. This copies only the files that the tracer of
// Next.js finds, as `output: 'standalone'` does, and runs a detector and the download worker there.
const assert = require('node:assert/strict');
const { execFileSync } = require('node:child_process');
const { cpSync, mkdtempSync, rmSync, writeFileSync } = require('node:fs');
const { createRequire } = require('node:module');
const { tmpdir } = require('node:os');
const { join, resolve } = require('node:path');

const APP = `
  const { Detector } = require('halfbox');
  const [model, image] = process.argv.slice(2);
  const server = require('node:http').createServer(({ url }, response) => {
    if (url.endsWith('.onnx')) response.end(require('node:fs').readFileSync(model));
    else response.writeHead(404).end();
  });
  server.listen(0, '127.0.0.1', async () => {
    process.env.HF_ENDPOINT = 'http://127.0.0.1:' + server.address().port;
    const detector = new Detector('hf:acme/codes/model.onnx');
    console.log((await detector.detect(image)).detections.length);
    await detector.close();
    server.close();
  });`;

async function main(project) {
  const entry = join(project, 'traced-app.js');
  writeFileSync(entry, APP);
  const { nodeFileTrace } = createRequire(entry)('@vercel/nft');
  const { fileList } = await nodeFileTrace([entry], { base: project, processCwd: project });
  const standalone = mkdtempSync(join(tmpdir(), 'halfbox-traced-'));
  try {
    for (const file of fileList) cpSync(join(project, file), join(standalone, file));
    const inputs = ['qr-codes.onnx', 'parcels.jpg'].map((name) =>
      join(__dirname, '../../sample', name),
    );
    const env = {
      HF_HOME: join(standalone, 'hf'),
      HALFBOX_CACHE_DIR: join(standalone, 'cache'),
      ORT_DISABLE_TELEMETRY: '1',
    };
    const options = { cwd: standalone, env, encoding: 'utf8' };
    assert.equal(execFileSync(process.execPath, ['traced-app.js', ...inputs], options), '3\n');
    console.log([...fileList].filter((file) => /\.(node|so|dylib|dll)\b|worker\.js/.test(file)));
  } finally {
    rmSync(standalone, { recursive: true });
  }
}

void main(resolve(process.argv[2]));
