const assert = require('node:assert/strict');
const { computeTypes, prepared, runOurs, runOrt, Sketch } = require('../helpers/graph');
const { numbers, tensor } = require('../helpers/tensors');

/** Ways to move each class's boxes apart, given boxes [n, 4] and ids [n, 1] as floats. */
const SHIFTS = {
  'a constant step': (g, type, boxes, ids) =>
    g.op('Add', [boxes, g.op('Mul', [ids, g.constant(type, 7680)])]),
  "Ultralytics' normalised one": (g, type, boxes, ids) => {
    const share = g.constant(type, 1 / 80);
    const small = g.op('Mul', [g.op('Div', [boxes, g.constant(type, 640)]), share]);
    return g.op('Add', [g.slice(small, 0, 4, 1), g.op('Mul', [ids, share])]);
  },
  'the largest coordinate, unreduced by one': (g, _, boxes, ids) =>
    g.op('Add', [g.op('Mul', [g.op('ReduceMax', [boxes]), ids]), boxes]),
  'a step after a corner matrix': (g, type, boxes, ids) => {
    const identity = Array.from({ length: 16 }, (_, i) => Number(i % 5 === 0));
    const corners = g.op('MatMul', [boxes, g.constant(type, identity, [4, 4])]);
    return g.op('Sub', [corners, g.op('Mul', [ids, g.constant(type, -640)])]);
  },
};

describe('class offsets in fp16', () => {
  // Two neighbours of class 75 that barely touch, a twin of the first, and that box in class 2.
  const BOXES = [100, 100, 106, 106, 105, 100, 111, 106, 100, 100, 106, 107, 100, 100, 106, 106];
  const feeds = (type) => ({
    boxes: tensor(type, [...BOXES, 0, 0, 640, 640], [5, 4]),
    scores: tensor(type, [0.9, 0.8, 0.7, 0.6, 0.5], [1, 1, 5]),
    ids: tensor('int64', [75, 75, 75, 2, 0], [5, 1]),
  });
  const kept = async (running) => numbers((await running).rows).filter((_, i) => i % 3 === 2);

  for (const [name, shift] of Object.entries(SHIFTS)) {
    it(`${name} keeps fp32's boxes`, async () => {
      const sketch = (type) => {
        const g = new Sketch();
        const shifted = shift(
          g,
          type,
          g.input('boxes', type),
          g.cast(g.input('ids', 'int64'), type),
        );
        const inputs = [g.withAxes('Unsqueeze', shifted, [0]), g.input('scores', type)];
        const limits = [g.int64([9]), g.constant('float32', [0.45])];
        const wide = inputs.map((input) => g.cast(input, 'float32'));
        return g.output('rows', 'int64', g.op('NonMaxSuppression', [...wide, ...limits]));
      };
      const right = [0, 1, 3, 4];
      assert.deepEqual(
        await kept(runOrt(await sketch('float32').bytes(), feeds('float32'))),
        right,
      );
      assert.deepEqual(
        await kept(runOurs(await sketch('float16').bytes(), feeds('float16'))),
        right,
      );
      const { model, codes } = await prepared(sketch('float16'), { kernels: 'none' });
      assert.ok(codes.includes('WIDEN_COORDINATES'));
      assert.doesNotMatch((await computeTypes(model)).join(), /(Add|Sub|Mul|Div) float16/);
      assert.deepEqual(await kept(runOrt(model, feeds('float16'))), right);
    });
  }
});

describe('sizes and coordinates that model.half() narrowed', () => {
  it('give a side of 4099 pixels its exact half', async () => {
    const g = new Sketch();
    const side = g.cast(g.op('Shape', [g.input('x', 'float16')]), 'float16');
    const half = g.op('Floor', [g.op('Mul', [side, g.constant('float16', 0.5)])]);
    g.output('y', 'float16', g.op('Resize', ['x', '', '', g.cast(half, 'int64')]));
    const { model } = await prepared(g, { kernels: 'none' });
    assert.deepEqual(await computeTypes(model), ['Mul float32', 'Floor float32', 'Resize float16']);
    const { y } = await runOrt(model, { x: tensor('float16', Array(4099).fill(1)) });
    assert.deepEqual(y.dims, [2049]);
  });

  function head(postprocessing) {
    const g = new Sketch();
    const x = g.op('Mul', [g.input('x', 'float16', [1, 1, 1, 2]), g.constant('float16', 255)]);
    const conv = g.op('Conv', [x, g.constant('float16', [2 ** -8], [1, 1, 1, 1])]);
    return g.output('y', 'float32', g.cast(postprocessing(g, g.op('Relu', [conv])), 'float32'));
  }

  it('are decoded in fp32, while the network stays in fp16', async () => {
    const g = head((s, offsets) =>
      s.op('Mul', [
        s.op('Add', [offsets, s.constant('float16', [300, 301])]),
        s.constant('float16', 8),
      ]),
    );
    const { model } = await prepared(g);
    assert.deepEqual(await computeTypes(model), [
      'Mul float16',
      'Conv float16',
      'Relu float16',
      'Add float32',
      'Mul float32',
    ]);
    const { y } = await runOrt(model, { x: tensor('float16', [0.125, 0.125], [1, 1, 1, 2]) });
    assert.deepEqual(numbers(y).map(Math.round), [2401, 2409]);
  });

  it('are widened beside a value whose type is not known', async () => {
    const g = head((s, offsets) => {
      const opaque = s.op('OptionalGetElement', [s.op('Optional', [offsets])]);
      const inSequence = s.op('SequenceAt', [s.op('SequenceConstruct', [offsets]), s.int64(0)]);
      const pixels = (value) => s.op('Mul', [value, s.constant('float16', 64)]);
      return s.op('Add', [s.op('Add', [pixels(offsets), opaque]), pixels(inSequence)]);
    });
    const { model, codes } = await prepared(g);
    assert.ok(codes.includes('WIDEN_COORDINATES'));
    const { y } = await runOrt(model, { x: tensor('float16', [1, 2], [1, 1, 1, 2]) });
    assert.deepEqual(numbers(y), [129 * (255 / 256), 258 * (255 / 256)]);
  });

  it('are not seen in arithmetic on scores', async () => {
    const g = head((s, scores) =>
      s.op('Sub', [s.op('Mul', [scores, scores]), s.constant('float16', 1)]),
    );
    assert.deepEqual((await prepared(g)).codes, []);
  });
});
