const assert = require('node:assert/strict');
const fc = require('fast-check');
const { hardSigmoid, Tensor } = require('../..');
const { float } = require('../../dist/onnx/build');
const { fromHalves, toHalves } = require('../../dist/base/half');
const { runOurs, runOrt, Sketch } = require('../helpers/graph');
const { itOnEachSet, onReference } = require('../helpers/instruction-sets');
const {
  assertClose,
  assertSameTensor,
  noise,
  numbers,
  tensor,
  converted,
} = require('../helpers/tensors');

const EVERY_HALF = Uint16Array.from({ length: 65536 }, (_, bits) => bits);

function model(op, type, attributes) {
  const g = new Sketch();
  return g.output('y', type, g.op(op, [g.input('x', type)], attributes)).bytes();
}

/** In fp16 the result must be ONNX Runtime's fp32 result, rounded once. */
async function compare(op, attributes, x) {
  const options = { kernels: 'all', intraOpNumThreads: 2 };
  const { y } = await runOurs(await model(op, x.type, attributes), { x }, options);
  const baseline = await runOrt(await model(op, 'float32', attributes), { x: converted(x) });
  assertSameTensor(y, tensor(x.type, numbers(baseline.y), baseline.y.dims));
}

describe('HardSigmoid and HardSwish', () => {
  itOnEachSet('equal ONNX Runtime on all 65,536 fp16 values', async () => {
    const x = new Tensor('float16', EVERY_HALF);
    await compare('HardSigmoid', {}, x);
    await compare('HardSigmoid', { alpha: 1 / 6 }, x);
    await compare('HardSigmoid', { alpha: float(-2), beta: 0.1 }, x);
    await compare('HardSwish', {}, x);
  });

  itOnEachSet('equal ONNX Runtime in fp32, from a scalar to an input across threads', async () => {
    await compare('HardSigmoid', { alpha: 0.3, beta: 0.6 }, noise('float32', [3, 70001]));
    await compare('HardSwish', {}, noise('float32', []));
    await compare('HardSwish', {}, noise('float32', [2, 0]));
  });

  it('refuses an attribute of the wrong type', async () => {
    const running = runOurs(
      await model('HardSigmoid', 'float32', { alpha: 'steep' }),
      {},
      { kernels: 'all' },
    );
    await assert.rejects(running, { code: 'MODEL_LOAD_FAILED', message: /alpha must be a float/ });
  });
});

describe('hardSigmoid()', () => {
  itOnEachSet('equals the reference for any alpha and beta', () => {
    const factor = fc.float({ min: -8, max: 8, noNaN: true });
    const values = fc.float32Array({ maxLength: 100, size: 'max' });
    return fc.assert(
      fc.asyncProperty(values, factor, factor, async (input, alpha, beta) => {
        const both = () => [
          hardSigmoid(input, { alpha, beta }),
          fromHalves(hardSigmoid(toHalves(input), { alpha, beta })),
        ];
        const expected = await onReference(both);
        both().forEach((actual, i) => assertClose(actual, expected[i]));
      }),
    );
  });

  it("has ONNX's defaults, and passes NaN through", () => {
    assert.deepEqual(
      [...hardSigmoid(Float32Array.of(-3, 0, 1.25, 3, NaN))],
      [0, 0.5, 0.75, 1, NaN],
    );
  });

  it('writes to out, which may be the input or overlap it', () => {
    const memory = noise('float32', [101]).data;
    const expected = hardSigmoid(memory.subarray(0, 100));
    const same = memory.slice(0, 100);
    assert.equal(hardSigmoid(same, { out: same }), same);
    assert.deepEqual(same, expected);
    assert.deepEqual(hardSigmoid(memory.subarray(0, 100), { out: memory.subarray(1) }), expected);
  });

  (globalThis.Float16Array ? it : it.skip)('takes and returns a Float16Array', () => {
    const { Float16Array } = globalThis;
    assert.deepEqual(
      hardSigmoid(Float16Array.of(9, 0, 1.25).subarray(1)),
      Float16Array.of(0.5, 0.75),
    );
  });

  it('refuses bad arguments', () => {
    const input = new Float32Array(4);
    for (const call of [
      () => hardSigmoid(new Float64Array(4)),
      () => hardSigmoid(input, { alpha: '1' }),
      () => hardSigmoid(input, { out: new Float32Array(3) }),
      () => hardSigmoid(input, { out: new Uint16Array(4) }),
    ]) {
      assert.throws(call, { code: 'INVALID_ARGUMENT' });
    }
  });
});

describe('fp16 conversion in JavaScript', () => {
  it('rounds as the native code does', () => {
    const values = fromHalves(EVERY_HALF);
    assertClose(fromHalves(toHalves(values)), values);
    const gate = (x) => Math.min(Math.max(Math.fround(x * Math.fround(0.3)), 0), 1);
    assertClose(
      fromHalves(hardSigmoid(EVERY_HALF, { alpha: 0.3, beta: 0 })),
      fromHalves(toHalves(values.map(gate))),
    );
    assert.deepEqual(
      [...toHalves([65519, 65520, 2 ** -25, 3 * 2 ** -25, 2049, 2051])],
      [0x7bff, 0x7c00, 0, 2, 0x6800, 0x6802],
    );
  });
});
