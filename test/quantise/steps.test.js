const assert = require('node:assert/strict');
const { Tensor } = require('../..');
const { toPassOptions } = require('../../dist/api/graph-options');
const { seededRandom } = require('../../dist/base/random');
const { warningsAbout } = require('../../dist/cli/convert/int8-report');
const { AgreementCounter } = require('../../dist/eval/agreement');
const { decodeModel } = require('../../dist/onnx/io/decode');
const { encodeModel } = require('../../dist/onnx/io/encode');
const { Observer } = require('../../dist/quantise/statistics');
const { shareRanges } = require('../../dist/quantise/share-ranges');
const { quantiseModel, toFloatModel } = require('../../dist/quantise/steps');
const { runOrt, Sketch } = require('../helpers/graph');

function randomValues(count, seed) {
  const random = seededRandom(seed);
  return Float32Array.from({ length: count }, () => 2 * random() - 1);
}

describe('raising the opset for quantisation', () => {
  const feeds = { x: new Tensor('float32', randomValues(48, 1), [1, 4, 3, 4]) };
  const scalesOf = (g) => g.constant('float32', [1, 1, 2, 2]);
  const GRAPHS = {
    'a Softmax of several axes': [11, (g, x) => g.op('Softmax', [x], { axis: 2 })],
    'a LogSoftmax of the default axis': [12, (g, x) => g.op('LogSoftmax', [x])],
    'a Softmax of the last axis': [
      12,
      (g, x) => g.op('Softmax', [g.op('Reshape', [x, g.int64([6, 8])])]),
    ],
    'axes and sizes': [
      11,
      (g, x) => {
        const [, part] = g.multi('Split', [x], 2, { axis: 1, split: [1, 3] });
        const sum = g.op('ReduceSum', [g.withAxes('Squeeze', part, [0])], { axes: [1] });
        return g.withAxes('Unsqueeze', sum, [2]);
      },
    ],
    'a Resize to sizes': [
      11,
      (g, x) => {
        const none = g.constant('float32', []);
        return g.op('Resize', [x, none, none, g.int64([1, 4, 6, 8])]);
      },
    ],
    Upsample: [9, (g, x) => g.op('Upsample', [x, scalesOf(g)])],
    'Resize 10': [10, (g, x) => g.op('Resize', [x, scalesOf(g)], { mode: 'linear' })],
  };
  for (const [title, [opset, build]] of Object.entries(GRAPHS)) {
    it(`keeps the meaning of ${title}`, async () => {
      const g = new Sketch(opset);
      g.output('y', 'float32', build(g, g.input('x', 'float32', [1, 4, 3, 4])));
      const bytes = await g.bytes();
      const model = await decodeModel(bytes.slice());
      toFloatModel(model, toPassOptions({}, 'file'));
      assert.equal(model.opsets.get(''), 13);
      const { y: expected } = await runOrt(bytes, feeds);
      const { y } = await runOrt(await encodeModel(model), feeds);
      assert.deepEqual(y.dims, expected.dims);
      y.data.forEach((value, i) => assert.ok(Math.abs(value - expected.data[i]) < 1e-6));
    });
  }
});

describe('quantising a layer', () => {
  const dims = [1, 4, 48, 48];
  const AREA = 48 * 48;

  async function quantised(data, weights) {
    const g = new Sketch();
    const kernel = g.constant('float32', [...weights], [weights.length / 4, 4, 1, 1]);
    g.output('y', 'float32', g.op('Conv', [g.input('x', 'float32', dims), kernel]));
    const observer = new Observer({ isLayerInput: true });
    observer.add(data, dims);
    const bytes = await g.bytes();
    const model = await decodeModel(bytes.slice());
    quantiseModel(model, new Map([['x', observer.observed()]]));
    const feeds = { x: new Tensor('float32', data, dims) };
    const [{ y: exact }, { y }] = [
      await runOrt(bytes, feeds),
      await runOrt(await encodeModel(model), feeds),
    ];
    return Math.max(...y.data.map((value, i) => Math.abs(value - exact.data[i])));
  }

  it('makes up for one weight with another, where their inputs are alike', async () => {
    const plane = randomValues(AREA, 2).map((value) => Math.round(127 + 127 * value));
    const data = Float32Array.from({ length: 4 * AREA }, (_, i) => plane[i % AREA]);
    // Rounded one by one, these would lose a whole step, and so up to 127 after the bias is moved.
    assert.ok((await quantised(data, [10.33, 10.33, 10.34, 64])) < 1);
  });

  it('is refused where rounding would drown what the layer reads', async () => {
    const data = randomValues(4 * AREA, 3).map((value, i) => (i < AREA ? 1000 * value : 5 * value));
    await assert.rejects(quantised(data, [0, 1, 1, 1]), { code: 'UNSUPPORTED_MODEL' });
  });
});

describe("the ranges of a Concat's inputs", () => {
  it('are shared, unless that is too coarse for another reader', () => {
    const highs = { joined: 255, only: 10, near: 230, fine: 25.5, a: 1, b: 1 };
    const layers = [
      { input: 'a', sources: ['near'] },
      { input: 'b', sources: ['fine'] },
      { input: 'joined', sources: ['only', 'near', 'fine'] },
    ];
    const shared = shareRanges(layers, (name) => ({ low: 0, high: highs[name] }));
    const scales = Object.keys(highs).map((name) => shared.get(name).scale);
    assert.deepEqual(scales, [1, 1, 1, 0.1, 1, 0.1].map(Math.fround));
  });
});

describe('the agreement of two models', () => {
  const at = (x1, score, classId = 0) => ({
    classId,
    score,
    box: { x1, y1: 0, x2: x1 + 10, y2: 10 },
  });

  it('counts what either is sure of, and warns when it is poor', () => {
    const counter = new AgreementCounter();
    counter.add(
      [at(0, 0.9), at(20, 0.5), at(40, 0.25), at(60, 0.2)],
      [at(0, 0.9), at(20, 0.5, 1), at(40, 0.5)],
    );
    const agreement = counter.result();
    assert.deepEqual(agreement, { objects: 4, share: 0.5, meanIou: 1, meanScoreChange: 0.125 });
    const inferenceMs = { original: 2, int8: 1 };
    assert.match(warningsAbout({ agreement, inferenceMs }).join(), /agrees poorly.*50\.0%/);
    assert.deepEqual(warningsAbout({ agreement: { ...agreement, share: 1 }, inferenceMs }), []);
  });
});
