const assert = require('node:assert/strict');
const fc = require('fast-check');
const { nms } = require('../..');
const { crowdScene, detectorScene } = require('../../dist/cli/bench/boxes');
const { toHalves } = require('../../dist/base/half');
const { ourSession, sessionCache, Sketch, ortSession } = require('../helpers/graph');
const { itOnEachSet, onReference } = require('../helpers/instruction-sets');
const { assertSameTensor, numbers, tensor, converted } = require('../helpers/tensors');

const INT64_MAX = 2n ** 63n - 1n;
const OPTIONAL = [
  ['max', 'int64'],
  ['iou', 'float32'],
  ['score', 'float32'],
];

function nmsModel(type, centre, given) {
  const g = new Sketch();
  const inputs = [g.input('boxes', type), g.input('scores', type)];
  for (const [name, as] of OPTIONAL) inputs.push(given.includes(name) ? g.input(name, as) : '');
  const rows = g.op('NonMaxSuppression', inputs, { center_point_box: centre });
  return g.output('rows', 'int64', rows).bytes();
}

// Small whole numbers make ties, touching edges, and quotients that equal the threshold.
const ordinary = fc.oneof(
  fc.integer({ min: -2, max: 9 }),
  fc.integer({ min: -999, max: 9999 }).map((n) => n / 997),
);
const rarely = (...values) =>
  fc.oneof(
    { weight: 40, arbitrary: ordinary },
    { weight: 1, arbitrary: fc.constantFrom(...values) },
  );
const exactly = (length, item) => fc.array(item, { minLength: length, maxLength: length });

const cases = fc
  .record({
    type: fc.constantFrom('float32', 'float16'),
    centre: fc.constantFrom(0, 1),
    given: fc.constantFrom(
      [],
      ['max'],
      ['max', 'iou'],
      ['max', 'score'],
      ...Array(4).fill(['max', 'iou', 'score']),
    ),
    batches: fc.integer({ min: 1, max: 2 }),
    classes: fc.integer({ min: 1, max: 3 }),
    count: fc.oneof(fc.nat(8), fc.nat(150)),
    max: fc.constantFrom(-1n, 0n, 1n, 5n, INT64_MAX, INT64_MAX, INT64_MAX),
    iou: fc.constantFrom(0, 0.2, 0.25, 1 / 3, 0.45, 0.5, 1),
    score: rarely(NaN, -Infinity),
  })
  .chain((shape) => {
    const { batches, classes, count, given } = shape;
    // With no threshold, ONNX Runtime leaves a NaN score at an arbitrary place.
    const score = rarely(Infinity, -Infinity, -0, given.includes('score') ? NaN : 0);
    const boxes = exactly(batches * count * 4, rarely(NaN, Infinity, -Infinity, 6e4));
    return fc.tuple(fc.constant(shape), boxes, exactly(batches * classes * count, score));
  });

describe('NonMaxSuppression', () => {
  const cached = sessionCache();

  async function compare(
    { type, centre, given, batches, classes, count, ...scalars },
    boxes,
    scores,
  ) {
    const feeds = {
      boxes: tensor(type, boxes, [batches, count, 4]),
      scores: tensor(type, scores, [batches, classes, count]),
      ...Object.fromEntries(OPTIONAL.map(([name, as]) => [name, tensor(as, [scalars[name]])])),
    };
    const ours = await cached([type, centre, given], async () =>
      ourSession(await nmsModel(type, centre, given), { intraOpNumThreads: 2 }),
    );
    const baseline = await cached([centre, given], async () =>
      ortSession(await nmsModel('float32', centre, given)),
    );
    const wide = { ...feeds, boxes: converted(feeds.boxes), scores: converted(feeds.scores) };
    const { rows } = await ours.run(feeds);
    assertSameTensor(rows, (await baseline.run(wide)).rows);
    assertSameTensor(rows, (await onReference(() => ours.run(feeds))).rows);
    return rows.dims[0];
  }

  itOnEachSet("returns ONNX Runtime's indices", () =>
    fc.assert(
      fc.asyncProperty(cases, async (drawn) => void (await compare(...drawn))),
      { numRuns: 250 },
    ),
  );

  itOnEachSet('does so on a crowd, and on a whole head across threads', async () => {
    const fixed = { centre: 0, given: ['max', 'iou', 'score'], batches: 1, iou: 0.45 };
    const crowd = crowdScene();
    const crowded = {
      ...fixed,
      type: 'float16',
      classes: 1,
      count: 20000,
      max: INT64_MAX,
      score: 0.5,
    };
    assert.ok((await compare(crowded, crowd.boxes, crowd.scores)) > 1000);
    const head = detectorScene();
    const whole = { ...fixed, type: 'float32', classes: 80, count: 25200, max: 30n, score: 0.001 };
    assert.ok((await compare(whole, head.boxes, head.scores)) > 1000);
  });

  it('refuses bad shapes, thresholds and attributes', async () => {
    const session = await ourSession(await nmsModel('float32', 0, ['max', 'iou']));
    const good = {
      boxes: tensor('float32', [0, 0, 1, 1], [1, 1, 4]),
      scores: tensor('float32', [1], [1, 1, 1]),
      max: tensor('int64', [1n]),
      iou: tensor('float32', [0.5]),
    };
    assert.deepEqual(numbers((await session.run(good)).rows), [0, 0, 0]);
    for (const [change, message] of [
      [{ boxes: tensor('float32', [0, 0, 1, 1], [1, 4]) }, /boxes must have the shape/],
      [{ scores: tensor('float32', [1, 1], [1, 1, 2]) }, /scores must have the shape/],
      [{ iou: tensor('float32', [1.5]) }, /from 0 to 1; received 1.5/],
      [{ max: tensor('int64', []) }, /must not be empty/],
    ]) {
      await assert.rejects(session.run({ ...good, ...change }), { code: 'RUN_FAILED', message });
    }
    await session.release();
    const refused = { code: 'MODEL_LOAD_FAILED' };
    await assert.rejects(ourSession(await nmsModel('float32', 2, [])), refused);
    await assert.rejects(ourSession(await nmsModel('float32', 'yes', [])), refused);
    await assert.rejects(ourSession(await nmsModel('int32', 0, [])), refused);
  });
});

describe('nms()', () => {
  const boxes = Float32Array.of(0, 0, 10, 10, 1, 1, 11, 11, 50, 50, 60, 60);
  const scores = Float32Array.of(0.5, 0.9, 0.7);
  const kept = (options) => [...nms(boxes, scores, { iouThreshold: 0.5, ...options })];

  it('returns the indices kept, best first', () => {
    assert.deepEqual(kept(), [1, 2]);
    assert.deepEqual(kept({ iouThreshold: 0.7 }), [1, 2, 0]);
    assert.deepEqual(kept({ scoreThreshold: 0.7 }), [1]);
    assert.deepEqual(kept({ maxDetections: 1 }), [1]);
    assert.deepEqual(kept({ maxDetections: 0 }), []);
    assert.deepEqual(kept({ classIds: Int32Array.of(3, -1, 3) }), [1, 2, 0]);
    assert.deepEqual(
      nms(new Float32Array(), new Float32Array(), { iouThreshold: 0 }),
      new Int32Array(),
    );
  });

  itOnEachSet('computes in fp32, where two fp16 areas would overflow', () => {
    const twins = toHalves([0, 0, 300, 300, 0, 0, 300, 300]);
    assert.deepEqual([...nms(twins, toHalves([0.5, 0.5]), { iouThreshold: 0.9 })], [0]);
  });

  itOnEachSet('ranks NaN scores last', () => {
    assert.deepEqual(
      [...nms(boxes, Float32Array.of(NaN, -Infinity, 0), { iouThreshold: 1 })],
      [2, 1, 0],
    );
  });

  itOnEachSet('with class ids, equals one NMS per class ranked together', () => {
    const item = fc.record({
      box: exactly(4, ordinary),
      score: ordinary,
      id: fc.integer({ min: -1, max: 2 }),
    });
    const run = (items, options) => {
      const [flat, ranks] = [items.flatMap(({ box }) => box), items.map(({ score }) => score)];
      const indices = nms(new Float32Array(flat), new Float32Array(ranks), {
        iouThreshold: 0.3,
        ...options,
      });
      return Array.from(indices, (i) => items[i].index);
    };
    fc.assert(
      fc.property(fc.array(item, { maxLength: 120, size: 'max' }), fc.nat(60), (drawn, limit) => {
        const items = drawn.map((rest, index) => ({ ...rest, index }));
        const expected = [-1, 0, 1, 2]
          .flatMap((id) => run(items.filter((other) => other.id === id)))
          .sort((a, b) => items[b].score - items[a].score || a - b);
        const classIds = Int32Array.from(items, ({ id }) => id);
        assert.deepEqual(run(items, { classIds, maxDetections: limit }), expected.slice(0, limit));
      }),
    );
  });

  it('refuses bad arguments', () => {
    const refused = (message) => ({ name: 'HalfboxError', code: 'INVALID_ARGUMENT', message });
    const options = { iouThreshold: 0.5 };
    assert.throws(() => nms(boxes.subarray(1), scores, options), refused(/4 values.*received 11/));
    assert.throws(() => nms([...boxes], scores, options), refused(/boxes must be a Float32Array/));
    assert.throws(() => nms(boxes, scores), refused(/options/));
    assert.throws(() => kept({ iouThreshold: NaN }), refused(/iouThreshold.*NaN/));
    assert.throws(() => kept({ maxDetections: -1 }), refused(/maxDetections/));
    assert.throws(() => kept({ classIds: Int32Array.of(1) }), refused(/one class id for each/));
    assert.throws(() => kept({ classIds: [1, 2, 3] }), refused(/Int32Array/));
  });
});
