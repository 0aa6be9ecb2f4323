// Memory and threads must level off over many images, many reloads and forgotten detectors.
const assert = require('node:assert/strict');
const { readdirSync } = require('node:fs');
const { setTimeout } = require('node:timers/promises');
const { Detector } = require('../..');
const { withDetector } = require('../helpers/detect');
const { yolortSketch } = require('../helpers/yolort');

const OPTIONS = { inputSize: { width: 320, height: 320 }, precision: 'fp16', threads: 2 };
const frame = new Uint8Array(1000 * 1000 * 3).fill(200);

function image(turn) {
  const [width, height] = [100 + ((turn * 37) % 900), 100 + ((turn * 101) % 900)];
  return { data: frame.subarray(0, width * height * 3), width, height };
}

async function usage() {
  for (let i = 0; i < 3; i++) {
    globalThis.gc();
    await setTimeout(50);
  }
  return {
    megabytes: process.memoryUsage.rss() / 1e6,
    threads: readdirSync('/proc/self/task').length,
  };
}

async function soak(title, turns, step) {
  for (let turn = 0; turn < turns / 2; turn++) await step(turn);
  const before = await usage();
  for (let turn = 0; turn < turns; turn++) await step(turn);
  const after = await usage();
  console.log(
    `${turns} ${title}: ${before.megabytes.toFixed(0)} to ${after.megabytes.toFixed(0)} MB`,
  );
  assert.ok(after.megabytes < before.megabytes * 1.1);
  assert.equal(after.threads, before.threads);
}

async function main() {
  const model = await yolortSketch().bytes();
  await withDetector(model, OPTIONS, (d) => soak('images', 2000, (turn) => d.detect(image(turn))));
  await soak('reloads', 100, (turn) => withDetector(model, OPTIONS, (d) => d.detect(image(turn))));
  await soak('detectors never closed', 20, async (turn) => {
    await new Detector(model, OPTIONS).detect(image(turn));
    globalThis.gc();
  });
}

void main();
