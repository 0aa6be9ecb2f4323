const assert = require('node:assert/strict');
const { Tensor } = require('../..');
const { seededRandom } = require('../../dist/base/random');
const { fromHalves, toHalves } = require('../../dist/base/half');

function tensor(type, values, dims = [values.length]) {
  return new Tensor(type, type === 'float16' ? toHalves(values) : Array.from(values), dims);
}

function noise(type, dims, seed = 1, [low, high] = [-4, 4]) {
  const random = seededRandom(seed);
  const length = dims.reduce((count, side) => count * side, 1);
  const values = Array.from({ length }, () => low + random() * (high - low));
  return tensor(type, values, dims);
}

function numbers({ type, data }) {
  if (type !== 'float16') return Array.from(data, Number);
  return Array.from(fromHalves(new Uint16Array(data.buffer, data.byteOffset, data.length)));
}

const converted = (input) =>
  input.type === 'float16' ? tensor('float32', numbers(input), input.dims) : input;

/** NaN equals NaN. The tolerance is absolute, or a function of the expected value. */
function assertClose(actual, expected, tolerance = 0) {
  assert.equal(actual.length, expected.length);
  for (let i = 0; i < expected.length; i++) {
    const allowed = typeof tolerance === 'function' ? tolerance(expected[i]) : tolerance;
    if (Object.is(actual[i], expected[i]) || Math.abs(actual[i] - expected[i]) <= allowed) continue;
    assert.fail(`element ${i} is ${actual[i]}, not ${expected[i]}`);
  }
}

function assertSameTensor(actual, expected, tolerance) {
  assert.deepEqual(actual.dims, expected.dims);
  assertClose(numbers(actual), numbers(expected), tolerance);
}

/** The most that rounding to fp16 can move a value. */
const halfRounding = (value) => Math.max(Math.abs(value) * 2 ** -11, 2 ** -25);

module.exports = { assertClose, assertSameTensor, halfRounding, noise, numbers, tensor, converted };
