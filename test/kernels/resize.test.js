const assert = require('node:assert/strict');
const fc = require('fast-check');
const { resize } = require('../..');
const { runtimeVersion } = require('../../dist/runtime/library');
const {
  ourSession,
  runOurs,
  runOrt,
  sessionCache,
  Sketch,
  ortSession,
} = require('../helpers/graph');
const { itOnEachSet, onReference } = require('../helpers/instruction-sets');
const {
  assertSameTensor,
  halfRounding,
  noise,
  numbers,
  tensor,
  converted,
} = require('../helpers/tensors');

const COORDINATES = ['asymmetric', 'half_pixel', 'pytorch_half_pixel', 'align_corners'];
// Older runtimes have no tolerance around a tie, so there only these two roundings are comparable.
const TIES = runtimeVersion().startsWith('1.31.')
  ? ['round_prefer_floor', 'round_prefer_ceil']
  : [];
const METHODS = [
  { mode: 'linear' },
  ...['floor', 'ceil', ...TIES].map((rounding) => ({ mode: 'nearest', nearest_mode: rounding })),
];

/** ONNX Runtime takes empty scales beside sizes, but no sizes at all beside scales. */
function resizeModel(type, attributes, withSizes = true) {
  const g = new Sketch(18);
  const inputs = [g.input('x', type), '', g.input('scales', 'float32')];
  if (withSizes) inputs.push(g.input('sizes', 'int64'));
  return g.output('y', type, g.op('Resize', inputs, attributes)).bytes();
}

const target = ({ scales = [], sizes = [] }) => ({
  scales: tensor('float32', scales),
  sizes: tensor('int64', sizes),
});

// Four fp32 roundings of values below 4, against ONNX Runtime's seven.
const BLEND_ROUNDING = 1e-6;

describe('Resize', () => {
  const cached = sessionCache();

  async function compare(type, attributes, dims, to) {
    const ours = await cached([type, attributes], async () =>
      ourSession(await resizeModel(type, attributes), { kernels: 'all', intraOpNumThreads: 2 }),
    );
    assert.deepEqual(
      ours.changes.map(({ code }) => code),
      ['REPLACE_KERNEL'],
    );
    const baseline = await cached([attributes, !to.sizes], async () =>
      ortSession(await resizeModel('float32', attributes, !!to.sizes)),
    );
    const feeds = { x: noise(type, dims), ...target(to) };
    const { y } = await ours.run(feeds);
    const tolerance = (value) => BLEND_ROUNDING + (type === 'float16' ? halfRounding(value) : 0);
    const expected = await baseline.run({ ...feeds, x: converted(feeds.x) });
    assertSameTensor(y, expected.y, attributes.mode === 'linear' ? tolerance : 0);
    assertSameTensor(y, (await onReference(() => ours.run(feeds))).y);
  }

  const side = (max) => fc.oneof(fc.integer({ min: 1, max: 6 }), fc.integer({ min: 1, max }));
  const scale = fc.oneof(
    fc.constantFrom(0.25, 1 / 3, 0.5, 0.7, 1, 1.05, 1.5, 2, 3),
    fc.integer({ min: 5, max: 400 }).map((n) => n / 100),
  );
  const attributes = fc
    .tuple(fc.constantFrom(...METHODS), fc.constantFrom(...COORDINATES))
    .map(([method, coordinates]) => ({ ...method, coordinate_transformation_mode: coordinates }));
  const type = fc.constantFrom('float32', 'float16');

  itOnEachSet('reads the same pixels as ONNX Runtime, by sizes', () =>
    fc.assert(
      fc.asyncProperty(
        type,
        attributes,
        side(24),
        side(170),
        side(24),
        side(170),
        (t, a, h, w, oh, ow) => compare(t, a, [1, 2, h, w], { sizes: [1, 2, oh, ow] }),
      ),
      { numRuns: 400 },
    ),
  );

  itOnEachSet('reads the same pixels as ONNX Runtime, by scales', () =>
    fc.assert(
      fc.asyncProperty(type, attributes, side(24), side(90), scale, scale, (t, a, h, w, sy, sx) =>
        compare(t, a, [2, 1, h, w], { scales: [1, 1, sy, sx] }),
      ),
      { numRuns: 400 },
    ),
  );

  itOnEachSet('resizes other axes and ranks, and large inputs across threads', async () => {
    const linear = { mode: 'linear', coordinate_transformation_mode: 'half_pixel' };
    const nearest = { ...METHODS[1], coordinate_transformation_mode: 'asymmetric' };
    await compare('float16', linear, [1, 5, 7, 3], { scales: [1, 2, 1.5, 1] });
    await compare('float32', linear, [1, 2, 3, 4, 5], { sizes: [1, 2, 5, 3, 9] });
    await compare('float32', linear, [5, 7], { sizes: [9, 4] });
    await compare('float16', nearest, [2, 3, 4, 5], { scales: [2, 0.7, 1, 3] });
    await compare('float32', nearest, [9], { sizes: [20] });
    await compare('float32', nearest, [0, 3, 4, 5], { scales: [1, 1, 2, 2] });
    await compare('float32', linear, [1, 3, 200, 150], { sizes: [1, 3, 251, 333] });
  });

  it('takes the axes attribute', async () => {
    const model = await resizeModel('float32', { mode: 'linear', axes: [3, 2] });
    const feeds = { x: noise('float32', [1, 2, 5, 7]), ...target({ sizes: [4, 9] }) };
    const { y } = await runOurs(model, feeds, { kernels: 'all' });
    assert.deepEqual(y.dims, [1, 2, 9, 4]);
    assertSameTensor(y, (await runOrt(model, feeds)).y, BLEND_ROUNDING);
  });

  it('refuses bad targets and attributes', async () => {
    const session = await ourSession(await resizeModel('float32', {}), { kernels: 'all' });
    for (const [to, message] of [
      [{}, /either scales or sizes/],
      [{ scales: [2] }, /expected 2 scales or sizes; received 1/],
      [{ scales: [1, NaN] }, /must be above 0/],
      [{ sizes: [2, -3] }, /negative/],
      [{ sizes: [2, 2 ** 40] }, /longer than/],
    ]) {
      const feeds = { x: noise('float32', [2, 2]), ...target(to) };
      await assert.rejects(session.run(feeds), { code: 'RUN_FAILED', message });
    }
    await session.release();
    await assert.rejects(
      ourSession(await resizeModel('float32', { nearest_mode: 'up' }), { kernels: 'all' }),
      {
        code: 'MODEL_LOAD_FAILED',
        message: /rounding must be one of floor.*received 'up'/,
      },
    );
  });
});

describe('resize()', () => {
  const ramp = (length, type = 'float32') => tensor(type, [...Array(length).keys()], [1, length]);
  const row = (input, options) => numbers(resize(input, { height: 1, ...options }));

  it('is linear with half-pixel coordinates by default, and keeps the type', () => {
    assert.deepEqual(row(ramp(2), { width: 4 }), [0, 0.25, 0.75, 1]);
    const half = resize(noise('float16', [2, 3, 4, 5]), { width: 7, height: 6 });
    assert.deepEqual([half.type, half.dims], ['float16', [2, 3, 6, 7]]);
  });

  it('follows the runtime where fp32 rounding moves a pick', () => {
    const picks = (from, width, options) => row(ramp(from), { width, mode: 'nearest', ...options });
    assert.deepEqual(picks(14, 4, { coordinates: 'asymmetric', rounding: 'floor' }), [0, 3, 6, 10]);
    assert.deepEqual(picks(20, 6, { rounding: 'round_prefer_ceil' }), [1, 5, 8, 11, 15, 18]);
    assert.deepEqual(picks(20, 6), [1, 4, 8, 11, 14, 18]);
  });

  it('refuses bad arguments', () => {
    const refuses = (input, options, message) =>
      assert.throws(() => resize(input, { width: 2, height: 2, ...options }), {
        code: 'INVALID_ARGUMENT',
        message,
      });
    refuses(ramp(2), { width: 0 }, /width/);
    refuses(ramp(2), { height: 1.5 }, /height/);
    refuses(ramp(2), { mode: 'cubic' }, /nearest, linear; received 'cubic'/);
    refuses(ramp(2, 'int32'), {}, /'float32' or 'float16'/);
    refuses(tensor('float32', [1, 2]), {}, /two axes/);
    refuses({ type: 'float32', dims: [9, 9], data: new Float32Array(4) }, {}, /needs 81 values/);
    refuses({ type: 'float32', dims: [2, 2], data: new Uint16Array(4) }, {}, /array of float32/);
    assert.throws(() => resize(ramp(2), { width: 2 ** 30, height: 2 ** 30 }), {
      code: 'OUT_OF_MEMORY',
    });
  });
});
