const assert = require('node:assert/strict');
const ort = require('onnxruntime-node');
const { jobs } = require('../../dist/loader/jobs');
const { Session } = require('../../dist/runtime/session');
const { toSessionSetup } = require('../../dist/runtime/settings');
const { toFeed, toTensor } = require('../../dist/runtime/tensors');
const { operatorsOf, Sketch } = require('../helpers/graph');
const { itOnEachSet } = require('../helpers/instruction-sets');
const { QuantisedLayers, STYLES } = require('../helpers/quantised-networks');
const { noise, numbers } = require('../helpers/tensors');

const OPTIONS = {
  target: 'session',
  kernels: 'auto',
  legacyResize: 'auto',
  provider: { name: 'cpu', ownConvolution: true },
};
const NEAREST = { coordinate_transformation_mode: 'asymmetric', nearest_mode: 'floor' };

/** Checks the numbers against those of the file's plain nodes, and gives the operators that ran. */
async function compare(style, build, dims = [2, 3, 20, 28]) {
  const g = new Sketch();
  const n = new QuantisedLayers(g, style);
  const image = n.round({ name: g.input('x', 'float32'), channels: 3 });
  const file = await g.output('y', 'float32', build(n, image).name).bytes();
  const x = noise('float32', dims, 1, [-2, 2]);
  const plain = await ort.InferenceSession.create(file, {
    graphOptimizationLevel: 'disabled',
    intraOpNumThreads: 1,
  });
  const { y } = await plain.run({ x }).finally(() => plain.release());

  const prepared = await jobs.prepare({ bytes: file }, OPTIONS);
  const operators = await operatorsOf(prepared.bytes);
  const session = await Session.load(prepared, toSessionSetup({ intraOpNumThreads: 2 }));
  const { outputs } = await session.run([toFeed('x', x)], ['y']).finally(() => session.release());
  const [actual, expected] = [toTensor(outputs[0]), y].map(numbers);
  assert.deepEqual(outputs[0].dims, y.dims);
  assert.ok(new Set(expected).size > 20, 'The result has too few values to tell anything.');
  // A sum that is all but a tie may round the other way, and so move a few after it by some steps.
  const errors = expected.map((value, i) => Math.abs(value - actual[i]));
  const share = errors.filter((error) => error > 1e-5).length / errors.length;
  assert.ok(
    share < 0.05 && Math.max(...errors) < 0.11,
    `${share} differ, by up to ${Math.max(...errors)}`,
  );
  return operators.filter((op) => op !== 'Constant').map((op) => op.replace('halfbox.', ''));
}

function yolo(n, image) {
  const stem = n.conv(image, 16, { stride: 2 });
  const [kept, passed] = n.move('Split', n.conv(stem, 32, { stride: 2 }), [], { axis: 1 }, 2);
  const sum = n.conv(passed, 16, { residual: passed });
  const [pooled] = n.move('MaxPool', sum, [], { kernel_shape: [5, 5], pads: [2, 2, 2, 2] });
  const joined = n.conv(n.node('Concat', [kept, sum, pooled], { axis: 1 }), 24, {
    side: 1,
    activation: 'leaky',
  });
  const [doubled] = n.move('Resize', joined, ['', n.g.constant('float32', [1, 1, 2, 2])], NEAREST);
  const filtered = n.conv(doubled, 24, { group: 24, activation: 'none' });
  return n.conv(n.node('Concat', [filtered, stem], { axis: 1 }), 21, {
    side: 1,
    activation: 'none',
  });
}

const count = (operators, pattern) => operators.filter((op) => pattern.test(op)).length;

describe('quantised networks', () => {
  for (const [name, style] of Object.entries(STYLES)) {
    itOnEachSet(`stay in bytes from end to end, with ${name}`, async () => {
      const operators = await compare(style, yolo);
      assert.equal(count(operators, /QuantisedConv$/), 6);
      assert.deepEqual(operators.slice(-2), ['Requantise', 'ToPlanes']);
      const others = operators.slice(0, -2).filter((op) => !/QuantisedConv$|^LookUp$/.test(op));
      // Where the file rounds between the activation and the sum, that is a node of its own.
      const sum = style.everywhere || style.fused ? ['Requantise'] : [];
      assert.deepEqual(others, [...sum, 'BlockedPool', 'BlockedDouble']);
    });
  }

  const { "ONNX Runtime's QDQ": everywhere, 'small weights': sparing } = STYLES;

  it('apply any activation between two roundings as one table, inside the layer', async () => {
    const build = (n, image) =>
      ['silu', 'relu6', 'hardSwish', 'gated'].reduce(
        (x, activation) => n.conv(x, 20, { activation }),
        image,
      );
    const operators = await compare(everywhere, build);
    assert.deepEqual(operators, [
      'FirstQuantisedConv',
      ...Array(3).fill('QuantisedConv'),
      'Requantise',
      'ToPlanes',
    ]);
  });

  it('go through floats for a gate, a grouped layer and a cut inside a block', async () => {
    const build = (n, image) => {
      const x = n.conv(image, 24);
      const gate = n.conv(n.node('GlobalAveragePool', [x]), 24, { side: 1, activation: 'sigmoid' });
      const grouped = n.conv(n.node('Mul', [x, gate]), 24, { group: 2 });
      return n.conv(n.move('Split', grouped, [], { axis: 1 }, 2)[1], 8);
    };
    for (const style of [everywhere, sparing])
      assert.ok(!(await compare(style, build)).includes('Conv'));
  });

  it('leave other layers to the runtime, still quantised, and take up the rest again', async () => {
    const build = (n, image) => n.conv(n.conv(n.conv(image, 8), 8, { side: 3, stride: 3 }), 8);
    const operators = await compare({ ...everywhere, weights: 'small' }, build);
    assert.equal(count(operators, /QuantisedConv$/), 2);
    assert.deepEqual(operators.slice(operators.indexOf('Conv') - 2).slice(0, 4), [
      'DequantizeLinear',
      'DequantizeLinear',
      'Conv',
      'QuantizeLinear',
    ]);
  });

  it('give a result that is returned as integers', async () => {
    for (const signed of [false, true]) {
      const build = (n, image) => ({ name: n.g.cast(n.conv(image, 5).bytes[0], 'float32') });
      assert.equal(count(await compare({ ...everywhere, signed }, build), /QuantisedConv$/), 1);
    }
  });
});
