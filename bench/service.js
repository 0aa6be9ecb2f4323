// usage: node bench/service.js MODEL IMAGE
// How fast the HTTP example's health route answers while eight clients keep it busy.
const { spawn } = require('node:child_process');
const { once } = require('node:events');
const { readFileSync } = require('node:fs');
const { request } = require('node:http');
const { join } = require('node:path');
const { setTimeout } = require('node:timers/promises');
const { percentiles } = require('../dist/base/percentiles');

const [CLIENTS, SECONDS] = [8, 15];

/** @param {string} model @param {Buffer} image */
async function main(model, image) {
  const service = spawn(process.execPath, [
    join(__dirname, '../examples/http-service.js'),
    model,
    '0',
  ]);
  const { address: host, port } = JSON.parse((await once(service.stdout, 'data'))[0]);
  const end = performance.now() + 1000 * SECONDS;

  /** @param {string} path @param {number} pause @param {Buffer} [body] */
  async function client(path, pause, body) {
    const times = [];
    for (let start; (start = performance.now()) < end; await setTimeout(pause)) {
      const [response] = await once(
        request({ host, port, path, method: body ? 'POST' : 'GET' }).end(body),
        'response',
      );
      if (response.statusCode !== 200) throw new Error(`${path} gave ${response.statusCode}`);
      await response.toArray();
      times.push(performance.now() - start);
    }
    return times;
  }

  const busy = Array.from({ length: CLIENTS }, () => client('/detect', 0, image));
  const [health, ...detections] = await Promise.all([client('/health', 10), ...busy]).finally(() =>
    service.kill(),
  );
  const { p50, p99 } = percentiles(health);
  console.log(`${(detections.flat().length / SECONDS).toFixed(1)} images a second`);
  console.log(`health: p50 ${p50.toFixed(1)} ms, p99 ${p99.toFixed(1)} ms`);
}

main(String(process.argv[2]), readFileSync(String(process.argv[3])));
