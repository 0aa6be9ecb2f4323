// One real model on onnxruntime-node and on halfbox, for the tests and for bench/sessions.js.
const { readFileSync } = require('node:fs');
const sharp = require('sharp');
const halfbox = require('../../dist');
const { fromHalves, toHalves } = require('../../dist/base/half');
const { decodeModel } = require('../../dist/onnx/io/decode');
const { DataType } = require('../../dist/onnx/ir');

process.env.ORT_DISABLE_TELEMETRY ??= '1';
const ort = require('onnxruntime-node');

const DYNAMIC_SIDE = 640;
/** Of a value, or of 1 if that is more. */
const TOLERANCE = { single: 1e-3, half: 5e-2 };
/** One byte that rounds the other way changes many after it, so this is for the mean. */
const QUANTISED_TOLERANCE = 3e-3;

/** @type {(input: ort.InferenceSession.ValueMetadata, photo: string) => Promise<ort.Tensor>} */
async function feedFor(input, photo) {
  if (!input.isTensor || (input.type !== 'float32' && input.type !== 'float16'))
    throw new Error(`${input.name} is not a tensor of floats`);
  const { type, shape } = input;
  const isImage = shape.length >= 3;
  const dims = shape.map((length, axis) => {
    if (Number(length) > 0) return Number(length);
    return isImage ? ([DYNAMIC_SIDE, DYNAMIC_SIDE, 3][shape.length - 1 - axis] ?? 1) : 1;
  });
  const levels = new Float32Array(dims.reduce((a, b) => a * b, 1)).fill(1);
  if (isImage) {
    const isPlanar = dims.at(-1) !== 3;
    const [height = 1, width = 1] = dims.slice(isPlanar ? -2 : -3);
    const pixels = await sharp(photo).resize(width, height, { fit: 'fill' }).raw().toBuffer();
    const plane = height * width;
    const source = (/** @type {number} */ i) =>
      isPlanar ? (i % plane) * 3 + (Math.floor(i / plane) % 3) : i % pixels.length;
    for (let i = 0; i < levels.length; i++) levels[i] = (pixels[source(i)] ?? 0) / 255;
  }
  const data = type === 'float16' ? toHalves(levels) : levels;
  // A plain object, because onnxruntime-node cannot read the Float16Array that Tensor may make.
  return /** @type {ort.Tensor} */ (/** @type {unknown} */ ({ type, dims, data, location: 'cpu' }));
}

/** @type {(tensor: ort.Tensor) => Float32Array} */
function valuesOf({ type, data }) {
  if (data instanceof Float32Array) return data;
  if (type !== 'float16') return Float32Array.from(/** @type {Int32Array} */ (data), Number);
  return fromHalves(new Uint16Array(/** @type {Uint16Array} */ (data).buffer));
}

/** @type {(expected: Float32Array, actual: Float32Array) => number} */
const largestDifference = (expected, actual) =>
  expected.reduce((most, value, i) => {
    const other = Number(actual[i]);
    if (Object.is(value, other)) return most;
    return Math.max(most, Math.abs(value - other) / Math.max(Math.abs(value), 1));
  }, 0);

/** @type {(expected: Float32Array, actual: Float32Array) => number} */
const meanDifference = (expected, actual) =>
  expected.reduce(
    (sum, value, i) => sum + Math.abs(value - Number(actual[i])) / Math.max(Math.abs(value), 1),
    0,
  ) / expected.length;

/**
 * Where a graph lists its best few hundred boxes, near ties may swap rows, also across the end of
 * the list. So each row of the better half is then compared with the nearest of all.
 * @type {(expected: ort.Tensor, actual: ort.Tensor | undefined, ranks: boolean) => number}
 */
function differenceOf(expected, actual, ranks) {
  if (expected.type !== actual?.type || expected.dims.join() !== actual.dims.join()) return NaN;
  const [right, ours] = [valuesOf(expected), valuesOf(actual)];
  const [, count = 0, width = 0] = expected.dims;
  if (!ranks || expected.dims.length !== 3) return largestDifference(right, ours);
  const rowsOf = (/** @type {Float32Array} */ values, /** @type {number} */ length) =>
    Array.from({ length }, (_, i) => values.subarray(i * width, (i + 1) * width));
  const all = rowsOf(ours, count);
  return Math.max(
    ...rowsOf(right, count / 2).map((row) =>
      Math.min(...all.map((other) => largestDifference(row, other))),
    ),
  );
}

/**
 * `stock` has a repaired copy of a file that onnxruntime-node refuses.
 * @param {string} path
 * @param {string} photo
 * @param {ort.InferenceSession.SessionOptions} options
 * @param {halfbox.InferenceSession.SessionOptions} [ownOptions]
 */
async function sessionPair(path, photo, options, ownOptions = {}) {
  const ours = await halfbox.InferenceSession.create(path, { ...options, ...ownOptions });
  let isRepaired = false;
  const stock = await ort.InferenceSession.create(path, options).catch(async () => {
    isRepaired = true;
    const { model } = await halfbox.prepareModel(path, { kernels: 'none' });
    return ort.InferenceSession.create(model, options);
  });
  /** @type {Record<string, ort.Tensor>} */
  const feeds = {};
  for (const input of ours.inputMetadata) feeds[input.name] = await feedFor(input, photo);
  const { initializers, nodes } = (await decodeModel(readFileSync(path))).graph;
  const isHalf =
    ownOptions.precision === 'fp16' ||
    [...initializers.values()].some(({ type }) => type === DataType.float16);
  const tolerance = TOLERANCE[isHalf ? 'half' : 'single'];

  /** The runtime's own integer kernels saturate on some processors, so this takes its plain nodes. */
  async function compareQuantised() {
    const plain = await ort.InferenceSession.create(path, {
      ...options,
      graphOptimizationLevel: 'disabled',
    });
    const [expected, actual] = [
      await plain.run(feeds).finally(() => plain.release()),
      await ours.run(feeds),
    ];
    const differences = Object.entries(expected).map(([name, output]) =>
      meanDifference(valuesOf(output), valuesOf(/** @type {ort.Tensor} */ (actual[name]))),
    );
    const difference = Math.max(...differences);
    return { difference, agrees: difference <= QUANTISED_TOLERANCE };
  }

  async function compare() {
    if (nodes.some(({ op }) => op === 'DequantizeLinear')) return compareQuantised();
    const [expected, actual] = [await stock.run(feeds), await ours.run(feeds)];
    const differences = Object.entries(expected).map(([name, output]) => {
      const inOrder = differenceOf(output, actual[name], false);
      const mayRank =
        inOrder > tolerance && Number(output.dims[1]) <= 1000 && Number(output.dims[2]) <= 100;
      return mayRank ? differenceOf(output, actual[name], true) : inOrder;
    });
    const difference = Math.max(...differences);
    return { difference, agrees: difference <= tolerance };
  }

  const release = () => Promise.all([stock.release(), ours.release()]);
  return { stock, ours, isRepaired, feeds, compare, release };
}

module.exports = { sessionPair };
