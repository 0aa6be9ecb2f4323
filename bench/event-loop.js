// usage: node bench/event-loop.js MODEL
// The longest that a timer waits, while loading a 100 MB model and while detecting. Each case has a
// new process, so the first use of everything counts.
const { execFileSync } = require('node:child_process');
const { mkdtempSync, readFileSync, rmSync, writeFileSync } = require('node:fs');
const { tmpdir } = require('node:os');
const { join } = require('node:path');
const { setTimeout } = require('node:timers/promises');
const { Detector, InferenceSession } = require('..');

const [model = '', chosen, folder = ''] = process.argv.slice(2);

/** @typedef {() => Promise<unknown>} Work */
/** @type {(image: () => import('..').ImageSource, warm?: boolean) => () => Promise<Work>} */
const detecting = (image, warm) => async () => {
  const [detector, source] = [new Detector(model), image()];
  await (warm ? detector.detect(source) : detector.ready);
  return async () => {
    for (let run = 0; run < 5; run++) await detector.detect(source);
  };
};
/** @type {(source: () => string | Uint8Array) => () => Promise<Work>} */
const loading = (source) => async () => {
  const given = source();
  return () => InferenceSession.create(given, { precision: 'fp16' });
};

const frame = () => ({ data: Buffer.alloc(3840 * 2160 * 4, 9), width: 3840, height: 2160 });

const CASES = {
  'Loading 100 MB from a path': loading(() => join(folder, 'large.onnx')),
  'Loading 100 MB from bytes': loading(() => readFileSync(join(folder, 'large.onnx'))),
  'Raw 4K frames with alpha': detecting(frame),
  'The same, after the first': detecting(frame, true),
  'A 12-megapixel JPEG, as bytes': detecting(() => readFileSync(join(folder, 'photo.jpg'))),
  'A 48-megapixel JPEG': detecting(() => join(folder, 'large.jpg')),
  'A 48-megapixel TIFF, as 144 MB of bytes': detecting(() =>
    readFileSync(join(folder, 'large.tiff')),
  ),
  'A 12-megapixel BMP': detecting(() => join(folder, 'large.bmp')),
};

/** @param {Work} work */
async function longestStall(work) {
  let [last, longest] = [performance.now(), 0];
  const timer = setInterval(() => {
    longest = Math.max(longest, performance.now() - last);
    last = performance.now();
  }, 1);
  await work();
  await setTimeout(5);
  clearInterval(timer);
  return longest;
}

/** @param {string} to */
async function makeFiles(to) {
  const { makeModel, makeNode } = require('../dist/onnx/build');
  const { storedTensor } = require('../dist/onnx/stored-tensor');
  const weights = storedTensor(1, [5000, 5000], new Float32Array(25e6).fill(0.5));
  const graph = {
    nodes: [makeNode('MatMul', ['x', 'weights'], ['y'])],
    inputs: [{ name: 'x', type: 1, dims: [1, 5000] }],
    outputs: [{ name: 'y', type: 1 }],
    initializers: new Map([['weights', weights]]),
  };
  writeFileSync(
    join(to, 'large.onnx'),
    await require('../dist/onnx/io/encode').encodeModel(makeModel(graph, 17)),
  );
  const photo = () => require('sharp')(join(__dirname, '../sample/parcels.jpg')).resize(8000);
  await photo().toFile(join(to, 'large.jpg'));
  await photo().resize(4000).toFile(join(to, 'photo.jpg'));
  await photo().tiff({ compression: 'none' }).toFile(join(to, 'large.tiff'));
  const data = await photo().resize(4000).ensureAlpha().raw().toBuffer();
  writeFileSync(
    join(to, 'large.bmp'),
    require('bmp-ts').encode({ data, width: 4000, height: 3000, bitPP: 24 }).data,
  );
}

async function main() {
  if (chosen)
    return console.log(
      await longestStall(await CASES[/** @type {keyof typeof CASES} */ (chosen)]()),
    );
  const files = mkdtempSync(join(tmpdir(), 'halfbox-'));
  await makeFiles(files);
  // The first of a case's processes fills the cache, and the others read it.
  process.env.HALFBOX_CACHE_DIR = join(files, 'cache');
  for (const name of Object.keys(CASES)) {
    const stalls = Array.from({ length: 5 }, () =>
      Number(execFileSync(process.execPath, [__filename, model, name, files])),
    );
    console.log(
      `${name}: ${stalls
        .sort((a, b) => a - b)
        .map((ms) => ms.toFixed(0))
        .join(', ')} ms`,
    );
  }
  rmSync(files, { recursive: true });
}

main();
