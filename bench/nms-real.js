// usage: node bench/nms-real.js YOLOV5.onnx IMAGE
// The serving and validation workloads of `halfbox bench`, on a real model's output.
const { InferenceSession, Tensor } = require('onnxruntime-node');
const sharp = require('sharp');
const { measure } = require('../dist/cli/bench/measure');
const { nmsWorkload } = require('../dist/cli/bench/workloads');
const { formatKernels } = require('../dist/cli/bench/report');

const SIDE = 640;

/** @param {string} model @param {string} image */
async function sceneOf(model, image) {
  const pixels = await sharp(image)
    .resize(SIDE, SIDE, { fit: 'contain', background: { r: 114, g: 114, b: 114 } })
    .removeAlpha()
    .raw()
    .toBuffer();
  const area = SIDE * SIDE;
  const planes = Float32Array.from(
    pixels,
    (_, i) => (pixels[3 * (i % area) + Math.floor(i / area)] ?? 0) / 255,
  );
  const session = await InferenceSession.create(model);
  const feeds = { [String(session.inputNames[0])]: new Tensor(planes, [1, 3, SIDE, SIDE]) };
  const head = /** @type {Tensor} */ (Object.values(await session.run(feeds))[0]);
  const [, count = 0, values = 0] = head.dims;
  const boxes = new Float32Array(count * 4);
  const scores = new Float32Array(count * (values - 5));
  for (let i = 0; i < count; i++) {
    const row = /** @type {Float32Array} */ (head.data).subarray(i * values, (i + 1) * values);
    const [x = 0, y = 0, width = 0, height = 0, objectness = 0, ...classes] = row;
    boxes.set([x - width / 2, y - height / 2, x + width / 2, y + height / 2], i * 4);
    classes.forEach((score, c) => (scores[c * count + i] = objectness * score));
  }
  return { boxes, scores };
}

/** @param {string} model @param {string} image */
async function main(model, image) {
  const scene = await sceneOf(model, image);
  const results = [];
  for (const threshold of [0.25, 0.001]) {
    const passing = scene.scores.filter((score) => score > threshold).length;
    const workload = nmsWorkload(`${passing} scores over ${threshold}`, () => scene, threshold);
    results.push(await measure(workload, 'fp32', 100, 1), await measure(workload, 'fp16', 100, 1));
  }
  console.log(formatKernels(results).join('\n'));
}

main(String(process.argv[2]), String(process.argv[3]));
