const assert = require('node:assert/strict');
const { float } = require('../../dist/onnx/build');
const { operatorsOf, prepared, runOrt, Sketch } = require('../helpers/graph');
const { assertSameTensor, noise } = require('../helpers/tensors');

const DIMS = [1, 2, 9, 9];

/** `write` gets x and a function for each operator, which takes names or numbers. */
function sketch(write, { type = 'float32', opset = 13, dims = [] } = {}) {
  const g = new Sketch(opset);
  const operand = (value) => (typeof value === 'number' ? g.constant(type, [value], dims) : value);
  const ops = Object.fromEntries(
    ['Add', 'Sub', 'Mul', 'Div'].map((op) => [op, (...inputs) => g.op(op, inputs.map(operand))]),
  );
  ops.Clip = (x, min, max) =>
    opset < 11
      ? g.op('Clip', [x], { min: float(min), max: float(max) })
      : g.op('Clip', [x, g.constant(type, min), g.constant(type, max)]);
  return g.output('y', type, write(g.input('x', type, DIMS), ops));
}

async function rewrite(write, options = {}) {
  const g = sketch(write, options);
  const { model } = await prepared(g, { kernels: 'none' });
  const feeds = { x: noise(options.type ?? 'float32', DIMS, 1, [-5, 5]) };
  const [before, after] = [await runOrt(await g.bytes(), feeds), await runOrt(model, feeds)];
  assertSameTensor(after.y, before.y, options.type ? 4e-3 : 2e-6);
  return (await operatorsOf(model)).join(' ');
}

const SIGMOIDS = {
  PyTorch: (x, { Add, Clip, Div }) => Div(Clip(Add(x, 3), 0, 6), 6),
  TensorFlow: (x, { Add, Clip, Mul }) => Mul(1 / 6, Clip(Add(3, x), 0, 6)),
  Keras: (x, { Add, Clip, Mul }) => Clip(Add(Mul(x, 0.2), 0.5), 0, 1),
  'dividing first': (x, { Sub, Clip, Div }) => Clip(Div(Sub(x, -3), 6), 0, 1),
};
const SWISHES = {
  Paddle: (x, { Add, Clip, Div, Mul }) => Div(Mul(x, Clip(Add(x, 3), 0, 6)), 6),
  'scaling x': (x, { Add, Clip, Div, Mul }) => Mul(Clip(Add(x, 3), 0, 6), Div(x, 6)),
};

describe('hand-written activations', () => {
  for (const [name, write] of Object.entries(SIGMOIDS)) {
    it(`become HardSigmoid: ${name}`, async () => {
      for (const options of [{}, { opset: 9 }, { type: 'float16' }, { dims: [1, 1, 1, 1] }]) {
        assert.equal(await rewrite(write, options), 'HardSigmoid');
      }
      assert.equal(await rewrite((x, ops) => ops.Mul(x, write(x, ops))), 'HardSigmoid Mul');
    });
  }

  for (const [name, write] of Object.entries(SWISHES)) {
    it(`become HardSwish where the opset has it: ${name}`, async () => {
      assert.equal(await rewrite(write), 'HardSigmoid Mul');
      assert.equal(await rewrite(write, { opset: 14 }), 'HardSwish');
      const shifted = (x, ops) => write(ops.Add(ops.Mul(x, 0.9), 0.5), ops);
      assert.equal(await rewrite(shifted, { opset: 14 }), 'Mul Add HardSwish');
      const twice = (x, ops) => write(write(x, ops), ops);
      assert.equal(await rewrite(twice, { opset: 14 }), 'HardSwish HardSwish');
    });
  }

  it('are left when they compute something else, or a step is needed again', async () => {
    for (const [write, options] of [
      [(x, { Add, Clip, Div }) => Div(Clip(Add(x, 3), 0, 6), 5)],
      [(x, { Add, Clip, Div }) => Div(Clip(Add(x, 3), -1, 6), 6)],
      [(x, { Add, Clip, Div }) => Div(6, Clip(Add(x, 9), 0, 6))],
      [(x, { Clip, Div }) => Div(Clip(x, 0, 6), 6)],
      [(x, { Add, Clip, Div }) => ((c) => Add(c, Div(c, 6)))(Clip(Add(x, 3), 0, 6))],
      [SIGMOIDS.PyTorch, { dims: [1, 1, 1, 1, 1] }],
    ]) {
      assert.doesNotMatch(await rewrite(write, options), /Hard/);
    }
  });
});
