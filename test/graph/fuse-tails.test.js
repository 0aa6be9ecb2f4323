const assert = require('node:assert/strict');
const { fuseDistributions } = require('../../dist/graph/passes/fuse-distributions');
const { fuseSigmoidRows } = require('../../dist/graph/passes/fuse-sigmoid-rows');
const { prune } = require('../../dist/onnx/prune');
const { operatorsOf, runOrt, Sketch } = require('../helpers/graph');
const { itOnEachSet } = require('../helpers/instruction-sets');
const { runUnchecked } = require('../helpers/operator-nodes');
const { assertSameTensor, noise } = require('../helpers/tensors');

/** Compares the outputs before and after the pass, and returns the operators that it leaves. */
async function fused(pass, g, x, tolerance) {
  const expected = Object.values(await runOrt(await g.bytes(), { x }));
  pass(g.model);
  prune(g.model);
  g.model.opsets.set('halfbox', 1);
  const [actual] = await runUnchecked(await g.bytes(), { x });
  expected.forEach((output, i) => assertSameTensor(actual[i], output, tolerance));
  return operatorsOf(await g.bytes());
}

describe('fused distributions', () => {
  const BINS = [0, 1, 2.5, 3, -4];

  /** `steps` lists the order of each Transpose, and the axis of the Softmax. */
  function distribution(steps, { type = 'float32', opset, conv = {}, bias } = {}) {
    const g = new Sketch(opset);
    const probabilities = steps.reduce(
      (value, step) =>
        Array.isArray(step)
          ? g.op('Transpose', [value], { perm: step })
          : g.op('Softmax', [value], { axis: step }),
      g.input('x', type),
    );
    const weights = g.constant(type, BINS, [1, BINS.length, 1, 1]);
    const inputs = [probabilities, weights, ...(bias ? [g.constant(type, [bias])] : [])];
    return g.output('y', type, g.op('Conv', inputs, conv));
  }

  itOnEachSet("give ONNX Runtime's numbers in each form that exporters write", async () => {
    for (const [steps, dims, options] of [
      [[1], [2, 5, 4, 37]],
      [
        [[0, 2, 1, 3], 1],
        [2, 4, 5, 37],
      ],
      [
        [[0, 2, 1, 3], -3],
        [1, 4, 5, 300],
      ],
      [[[0, 3, 1, 2], 3, [0, 3, 2, 1]], [2, 4, 5, 37], { opset: 12 }],
      [[[0, 2, 1, 3], [0, 3, 2, 1], 3, [0, 3, 2, 1]], [2, 4, 5, 37], { opset: 11 }],
    ]) {
      const x = noise('float32', dims, 1, [-20, 20]);
      assert.deepEqual(await fused(fuseDistributions, distribution(steps, options), x, 2e-6), [
        'halfbox.SoftmaxMean',
      ]);
    }
    const half = distribution([[0, 2, 1, 3], 1], { type: 'float16' });
    assert.deepEqual(
      await fused(fuseDistributions, half, noise('float16', [1, 4, 5, 9]), 2 ** -9),
      ['halfbox.SoftmaxMean'],
    );
  });

  it('leave alone what computes something else', async () => {
    for (const g of [
      distribution([2]),
      distribution([1], { opset: 12 }),
      distribution([1, [0, 2, 1, 3]]),
      distribution([1], { bias: 1 }),
      distribution([1], { conv: { strides: [2, 2] } }),
      distribution([1], { conv: { pads: [0, 1, 0, 1] } }),
    ])
      assert.deepEqual(fuseDistributions(g.model), []);
  });

  it('take an empty batch, and refuse a wrong number of bins', async () => {
    const g = distribution([1]);
    await fused(fuseDistributions, g, noise('float32', [0, 5, 4, 3]));
    await assert.rejects(runUnchecked(await g.bytes(), { x: noise('float32', [1, 4, 4, 3]) }), {
      code: 'RUN_FAILED',
      message: /5 bins/,
    });
  });
});

describe('fused rows of sigmoids', () => {
  const split = (g, rows) => g.multi('Split', [rows, g.int64([2, 2, 19])], 3, { axis: 4 });
  const slices = (g, rows) => [
    g.slice(rows, 0, 2, 4),
    g.slice(rows, 2, 4, -1),
    g.slice(rows, 4, Number.MAX_SAFE_INTEGER, 4),
  ];

  function level(cut, { type = 'float32', perm = [0, 1, 3, 4, 2], also } = {}) {
    const g = new Sketch();
    const rows = g.op('Sigmoid', [g.op('Transpose', [g.input('x', type)], { perm })]);
    const [centres, sizes, scores] = cut(g, rows);
    const parts = [g.op('Add', [centres, centres]), g.op('Neg', [sizes]), scores];
    g.output('y', type, g.op('Concat', parts, { axis: 4 }));
    also?.(g, { rows, scores });
    return g;
  }

  itOnEachSet("give ONNX Runtime's numbers, with no Transpose or Concat left", async () => {
    for (const cut of [split, slices]) {
      for (const [type, tolerance] of [
        ['float32', 5e-7],
        ['float16', 2 ** -10],
      ]) {
        const x = noise(type, [2, 3, 23, 5, 7], 1, [-12, 12]);
        const operators = await fused(fuseSigmoidRows, level(cut, { type }), x, tolerance);
        assert.deepEqual(new Set(operators), new Set(['halfbox.SigmoidRows', 'Add', 'Neg']));
      }
    }
  });

  it('keep a part that is an output too, and take empty batches and parts', async () => {
    const also = (g, { scores }) => g.output('scores', 'float32', scores);
    for (const dims of [
      [1, 3, 23, 2, 2],
      [0, 3, 23, 2, 2],
      [1, 3, 3, 2, 2],
    ]) {
      const x = noise('float32', dims);
      const operators = await fused(fuseSigmoidRows, level(slices, { also }), x, 5e-7);
      assert.ok(!operators.includes('Sigmoid'));
    }
  });

  it('leave alone what computes something else, or needs the whole tensor', () => {
    for (const g of [
      level(split, { perm: [0, 1, 4, 3, 2] }),
      level(split, { also: (s, { rows }) => s.output('rows', 'float32', rows) }),
      level(split, { also: (s, { rows }) => s.output('z', 'float32', s.op('Neg', [rows])) }),
      level((s, rows) => [0, 1, 2].map((i) => s.slice(rows, i, i + 1, 3))),
      level((s, rows) => [-3, -2, -1].map((i) => s.slice(rows, i, 99, 4))),
    ])
      assert.deepEqual(fuseSigmoidRows(g.model), []);
  });
});
