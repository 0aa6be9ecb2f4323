const assert = require('node:assert/strict');
const { prepareModel } = require('../..');
const { decodeModel } = require('../../dist/onnx/io/decode');
const { attribute } = require('../../dist/onnx/ir');
const { operatorsOf, runOurs, runOrt } = require('../helpers/graph');
const { assertSameTensor, halfRounding, noise, numbers, tensor } = require('../helpers/tensors');
const { yolortSketch } = require('../helpers/yolort');

const photo = (options, type = 'float32') =>
  noise(
    type,
    options.preprocess
      ? [3, ...(options.fixed ?? [50, 90])]
      : [1, 3, ...(options.fixed ?? [48, 64])],
    7,
    [-1, 1],
  );

/** Runs the graph before and after, and returns the operators after. */
async function compare(options, image = photo(options)) {
  const original = await yolortSketch(options).bytes();
  const { model } = await prepareModel(original);
  const before = await runOrt(original, { image });
  // The file is under test, so the session adds no kernels of its own.
  const after = await runOurs(model, { image }, { kernels: 'none' });
  assertSameTensor(after.label, before.label);
  assertSameTensor(after.score, before.score, 1e-5);
  assertSameTensor(after.box, before.box, 1e-3);
  return { operators: await operatorsOf(model), count: before.label.dims[0] };
}

const number = (g, value) => g.constant('float32', value);
const at = (wanted, change) => (g, stage, value) =>
  stage === wanted ? change(g, value) : undefined;

describe("fusing yolort's postprocessing", () => {
  const fusable = {
    'at opset 11': {},
    'at opset 17': { opset: 17 },
    'with scaling back': { preprocess: 64 },
    'with constant shapes and grids': { fixed: [48, 64] },
    'with one class': { classes: 1, scoreThreshold: 0.3 },
    'with its own thresholds and limit': { scoreThreshold: 0.1, iouThreshold: 0.2, limit: 17 },
    'with its own strides and anchors': {
      strides: [4, 16, 8],
      anchors: [
        [5.5, 7],
        [40, 9],
        [3, 30],
      ],
    },
    'with a constant scaling back': {
      alter: at('boxes', (g, boxes) =>
        g.op('Div', [g.op('Sub', [boxes, number(g, [1, 8, 1, 8])]), number(g, 0.4)]),
      ),
    },
    'with the same arithmetic spelled another way': {
      alter: at('offset', (g, offset) => g.op('Neg', [g.op('Sub', [number(g, 0), offset])])),
    },
  };
  for (const [title, options] of Object.entries(fusable)) {
    it(`gives the same detections ${title}`, async () => {
      const { operators, count } = await compare(options);
      assert.ok(count > 3);
      assert.ok(operators.includes('halfbox.Detect'));
      assert.ok(!operators.includes('Sigmoid'));
    });
  }

  it('gives empty outputs when nothing passes', async () => {
    assert.equal(
      (await compare({ preprocess: 64 }, tensor('float32', Array(12).fill(0), [3, 2, 2]))).count,
      0,
    );
  });

  it("answers for a batch's first image, as the graph does", async () => {
    await compare({}, noise('float32', [2, 3, 32, 32], 3, [-1, 1]));
  });

  it('reads anchors and strides from the graph', async () => {
    const { model } = await prepareModel(await yolortSketch().bytes());
    const detect = (await decodeModel(model)).graph.nodes.at(-1);
    assert.deepEqual(attribute(detect, 'strides', 'floats'), [8, 16]);
    assert.deepEqual(
      attribute(detect, 'anchors', 'floats'),
      [10, 13, 16, 30, 33, 23, 30, 61, 62, 45, 59, 119],
    );
  });

  const apply = (op, operand) => (g, value) => g.op(op, [value, number(g, operand)]);
  const nearMisses = {
    'another centre offset': { alter: at('offset', apply('Add', 0.01)) },
    'another growth': { alter: at('growth', apply('Pow', 1.01)) },
    'another activation': { alter: at('activation', apply('Mul', 0.999)) },
    'a swapped grid': { alter: at('grid', (g, grid) => g.gather(grid, [1, 0], 2)) },
    'one odd cell in a constant grid': {
      fixed: [48, 64],
      alter(g, stage, grid) {
        if (stage === 'grid')
          new Float32Array(g.graph.initializers.get(grid).bytes.buffer)[13] += 1;
      },
    },
    'a weight on one class': { alter: at('scores', apply('Mul', [1, 1, 0.9, 1])) },
    'a mask on one score': {
      fixed: [16, 16],
      alter: at('scores', (g, all) =>
        g.op('Mul', [
          all,
          g.constant(
            'float32',
            Array(15 * 4)
              .fill(1)
              .with(6, 0),
            [15, 4],
          ),
        ]),
      ),
    },
    'one score taken out by a row and a column': {
      fixed: [16, 16],
      alter: at('scores', (g, all) => {
        const oneHot = (dims, index) =>
          g.constant(
            'float32',
            Array(dims[0] * dims[1])
              .fill(0)
              .with(index, 1),
            dims,
          );
        return g.op('Sub', [
          all,
          g.op('Mul', [g.op('Mul', [all, oneHot([15, 1], 1)]), oneHot([1, 4], 2)]),
        ]);
      }),
    },
    'two scores swapped by a table': {
      fixed: [16, 16],
      alter: at('scores', (g, all) => {
        const order = [...Array(60).keys()].with(6, 7).with(7, 6);
        return g.op('Reshape', [
          g.gather(g.op('Reshape', [all, g.int64([-1])]), order),
          g.int64([15, 4]),
        ]);
      }),
    },
    'one score spliced in': {
      fixed: [16, 16],
      alter: at('scores', (g, all) => {
        const flat = g.op('Reshape', [all, g.int64([-1])]);
        const parts = [
          [0, 6],
          [0, 1],
          [7, 60],
        ].map(([start, end]) => g.slice(flat, start, end, 0));
        return g.op('Reshape', [g.op('Concat', parts, { axis: 0 }), g.int64([15, 4])]);
      }),
    },
    'a step beyond the logits that are tried': {
      alter: at('corners', (g, corners) =>
        g.op('Add', [corners, g.op('Sigmoid', [apply('Sub', 1e5)(g, corners)])]),
      ),
    },
    'a power that shows only near 1': {
      alter: at('offset', (g, offset) =>
        g.op('Add', [offset, apply('Pow', 1000)(g, apply('Div', 1.5)(g, offset))]),
      ),
    },
    'a grid that changes at one size': {
      alter: at('grid', (g, grid) => {
        const isThatSize = g.op('Equal', [g.gather(g.op('Shape', [grid]), 0), g.int64(40)]);
        return g.op('Add', [grid, g.cast(isThatSize, 'float32')]);
      }),
    },
    'a limit that no test value reaches': { alter: at('corners', apply('Min', 1e6)) },
    'clipped boxes': { alter: at('boxes', apply('Max', 0)) },
    'a gain that never enlarges': { preprocess: 64, alter: at('gain', apply('Min', 1)) },
    'boxes in another order': {
      alter: at('boxes', (g, boxes) => g.gather(boxes, [1, 0, 3, 2], 1)),
    },
    'labels from one': { alter: at('labels', (g, labels) => g.op('Add', [labels, g.int64(1)])) },
    'scores in percent': { alter: at('final scores', apply('Mul', 100)) },
    'the best box dropped': { alter: at('kept', (g, kept) => g.slice(kept, 1, 300, 0)) },
  };
  for (const [title, options] of Object.entries(nearMisses)) {
    it(`leaves postprocessing with ${title} to the general passes`, async () => {
      const { operators } = await compare(options);
      assert.ok(operators.includes('halfbox.NonMaxSuppression'));
      assert.ok(!operators.includes('halfbox.Detect') && !operators.includes('ReduceMax'));
    });
  }

  it('reads fp16 heads with no Cast, and writes each output in its declared type', async () => {
    const options = { type: 'float16', preprocess: 64 };
    const original = await yolortSketch(options).bytes();
    const { model } = await prepareModel(original, { precision: 'fp16' });
    assert.ok(!(await operatorsOf(model)).includes('Cast'));
    const feeds = { image: photo(options, 'float16') };
    const half = await runOurs(model, feeds);
    assert.deepEqual(
      [half.score.type, half.label.type, half.box.type],
      ['float16', 'int64', 'float32'],
    );
    const single = await runOurs(original, feeds, { precision: 'fp32' });
    assert.equal(single.score.type, 'float16');
    const [best, expected] = [half, single].map(({ score }) => numbers(score)[0]);
    assert.ok(Math.abs(best - expected) <= 4 * halfRounding(1));
  });

  it('does nothing more to a prepared model', async () => {
    const { model } = await prepareModel(await yolortSketch({ preprocess: 64 }).bytes());
    assert.deepEqual(await prepareModel(model), { model, changes: [] });
  });
});
