const assert = require('node:assert/strict');
const { YOLO_INPUT } = require('../../dist/families/yolo');
const { place } = require('../../dist/geometry/placement');
const { withDetector } = require('../helpers/detect');
const { Sketch } = require('../helpers/graph');
const { brief } = require('../helpers/raw-heads');

const placed = (width, height, recipe, side = 64) =>
  place(
    { width, height },
    {
      preprocessing: { ...YOLO_INPUT, ...recipe },
      inputSize: { width: side, height: side },
      normalised: false,
      graphMapping: [0, 0, 1, 1],
    },
  );

function sides(...args) {
  const { width, height } = placed(...args);
  return [width, height];
}

/** Gives one box, whose score is the first value that the network reads, plus a half. */
function probe(dims, prepare = (_, image) => image) {
  const g = new Sketch();
  const image = prepare(g, g.input('x', 'float32', dims));
  const first = g.slice(g.op('Reshape', [image, g.int64([1, 1, -1])]), 0, 1, 2);
  const score = g.op('Add', [first, g.constant('float32', 0.5)]);
  const parts = [
    g.constant('float32', [4, 2, 8, 6], [1, 1, 4]),
    score,
    g.constant('float32', [0], [1, 1, 1]),
  ];
  return g.output('y', 'float32', g.op('Concat', parts, { axis: 2 }), [1, 1, 6]).bytes();
}

function detect(model, input) {
  const family = { input, head: { layout: 'boxes', boxFormat: 'corners' } };
  const image = { data: new Uint8Array(64 * 16).fill(51), width: 64, height: 16 };
  return withDetector(model, { family }, async (detector) => {
    const { detections } = await detector.detect(image);
    return detections.map(brief)[0].slice(1);
  });
}

describe('A recipe for the network input', () => {
  it('rounds the sides as it says, under either fit', () => {
    // The short side comes to 10.5, 11.5 and 10 pixels.
    const heights = {
      'half-even': [10, 12, 10],
      'half-up': [11, 12, 10],
      down: [10, 11, 10],
      up: [11, 12, 10],
      'down-plus-row': [11, 12, 11],
    };
    for (const fit of ['centre', 'top-left']) {
      for (const [rounding, expected] of Object.entries(heights)) {
        const actual = [21, 23, 20].map((height) => sides(128, height, { fit, rounding }));
        assert.deepEqual(
          actual,
          expected.map((height) => [64, height]),
        );
      }
    }
    assert.deepEqual(sides(128, 23, { fit: 'centre' }), [64, 12]);
    assert.deepEqual(sides(128, 23, { fit: 'top-left' }), [64, 11]);
    assert.deepEqual(sides(23, 128, { rounding: 'down-plus-row' }), [11, 64]);
    assert.deepEqual(sides(128, 128, { rounding: 'down-plus-row' }), [64, 64]);
  });

  it('fills the long side exactly only if the sides come from the ratio', () => {
    // 49 × (64 / 49) is just under 64.
    assert.deepEqual(sides(49, 20, { rounding: 'down' }), [63, 26]);
    assert.deepEqual(sides(49, 20, { rounding: 'down', sidesFrom: 'aspect-ratio' }), [64, 26]);
  });

  it('scales boxes back as it says', () => {
    for (const [scaleBack, top, xScale, yScale] of [
      ['unrounded', 26.25, 0.5, 0.5],
      ['rounded-padding', 26, 0.5, 0.5],
      ['each-axis', 26, 0.5, 11 / 23],
      ['by-height', 26, 11 / 23, 11 / 23],
    ]) {
      const mapping = (fit) => placed(128, 23, { fit, rounding: 'down', scaleBack }).mapping;
      assert.deepEqual(mapping('centre'), [0, top, xScale, yScale]);
      assert.deepEqual(mapping('top-left'), [0, 0, xScale, yScale]);
    }
  });

  it('pads with zero after normalising', async () => {
    const scoreOf = async (padding) =>
      (await detect(probe([1, 3, 8, 8]), { padding, mean: [51, 0, 0] }))[0];
    assert.deepEqual([await scoreOf(0), await scoreOf('mean')], [0.3, 0.5]);
  });

  it("leaves the resizing to a model that does it, and reads boxes in that model's size", async () => {
    const stretch = (g, image) =>
      g.op('Resize', [image, '', '', g.int64([1, 3, 8, 16])], { mode: 'linear' });
    const model = probe([1, 3, undefined, undefined], stretch);
    assert.deepEqual(await detect(model, { fit: 'own' }), [0.7, 4, 2, 8, 6]);
    assert.deepEqual(
      await detect(model, { fit: 'own', scaleBack: 'each-axis' }),
      [0.7, 16, 4, 32, 12],
    );
    const halve = (g, image) =>
      g.op('Resize', [image, '', g.constant('float32', [1, 1, 0.5, 0.5])]);
    await assert.rejects(
      detect(probe([1, 3, undefined, undefined], halve), { fit: 'own', scaleBack: 'each-axis' }),
      { code: 'UNSUPPORTED_OPTION', message: /input\.size/ },
    );
  });

  it('is refused where it cannot be followed', async () => {
    const dynamic = [1, 3, undefined, undefined];
    for (const [dims, input, code, message] of [
      [dynamic, { fit: 'own' }, 'UNSUPPORTED_OPTION', /does not resize/],
      [[1, 3, 8, 8], { fit: 'own' }, 'UNSUPPORTED_OPTION', /fixed size/],
      [dynamic, { interpolation: 'area', antialias: true }, 'UNSUPPORTED_OPTION', /antialias/],
      [dynamic, { padding: 'zero' }, 'INVALID_ARGUMENT', /padding.*'mean'/],
      [dynamic, { padding: 256 }, 'INVALID_ARGUMENT', /padding.*255/],
      [dynamic, { rounding: 'floor' }, 'INVALID_ARGUMENT', /rounding.*'down'/],
    ])
      await assert.rejects(detect(probe(dims), input), { code, message });
  });
});
