// Sizes from a file, its metadata or an image's shape meet the limits that the options meet.
const assert = require('node:assert/strict');
const fc = require('fast-check');
const { YOLO_INPUT } = require('../../dist/families/yolo');
const { UNCHANGED } = require('../../dist/geometry/mapping');
const { place } = require('../../dist/geometry/placement');
const { infoOf, withDetector } = require('../helpers/detect');
const { Sketch } = require('../helpers/graph');
const { blank, constantModel } = require('../helpers/raw-heads');
const { yolortSketch } = require('../helpers/yolort');

const DYNAMIC = [1, 3, undefined, undefined];
const head = { layout: 'rows', boxFormat: 'corners' };
const ROWS = { family: { head } };
const unsupported = (message) => ({ code: 'UNSUPPORTED_MODEL', message });

function rows(input, metadata = {}) {
  const g = constantModel(
    {
      out: [
        [1, 1, 5],
        [0, 0, 9, 9, 1],
      ],
    },
    { input },
  );
  g.model.metadata = new Map(Object.entries(metadata));
  return g;
}

describe('sizes that a model states', () => {
  it('refuses an imgsz past the limit, unless inputSize or a fixed side replaces it', async () => {
    const inputSize = { width: 64, height: 32 };
    for (const imgsz of ['[99968, 99968]', '[32, 16385]', `[${'9'.repeat(400)}, 32]`]) {
      const model = rows(DYNAMIC, { imgsz }).bytes();
      await assert.rejects(infoOf(model, ROWS), unsupported(/imgsz.*16384.*inputSize/));
      assert.deepEqual((await infoOf(model, { ...ROWS, inputSize })).inputSize, inputSize);
    }
    const halfFixed = rows([1, 3, 32, undefined], { imgsz: '[99968, 64]' });
    assert.deepEqual((await infoOf(halfFixed.bytes(), ROWS)).inputSize, inputSize);
    const largest = rows(DYNAMIC, { imgsz: '[32, 16384]' });
    assert.equal((await infoOf(largest.bytes(), ROWS)).inputSize.width, 16384);
  });

  it('refuses a declared side of 0 or past the limit', async () => {
    for (const input of [
      [1, 3, 16385, 64],
      [1, 3, undefined, 2 ** 40],
      [3, 99968, 99968],
      [1, 3, 0, 64],
    ])
      await assert.rejects(infoOf(rows(input).bytes(), ROWS), unsupported(/input is.*16384/));
  });

  it("refuses such a size in a graph's own resizing", async () => {
    const model = yolortSketch({ preprocess: 99968 }).bytes();
    await assert.rejects(infoOf(model), unsupported(/resizes.*16384/));
  });

  it('refuses a stride that would pad past the limit', async () => {
    for (const stride of ['99968', '1e400']) {
      const model = rows(DYNAMIC, { stride }).bytes();
      await assert.rejects(infoOf(model, { ...ROWS, rect: true }), unsupported(/stride.*rect/));
      assert.equal((await infoOf(model, ROWS)).inputSize.width, 640);
    }
  });

  it('refuses more classes than could be named', async () => {
    const g = rows([1, 3, 64, 64]);
    for (const values of [100_005, 2 ** 40]) {
      g.graph.outputs[0].dims = [1, 1, values];
      await assert.rejects(infoOf(g.bytes(), ROWS), unsupported(/classes.*100000/));
    }
  });

  it('refuses to fill a huge further input with ones', async () => {
    for (const dims of [
      [1, 2 ** 31],
      [1, 16384, 16384],
      [1, 16384, undefined, undefined],
    ]) {
      const g = rows([1, 3, 64, 64]);
      g.input('mask', 'int64', dims);
      await assert.rejects(infoOf(g.bytes(), ROWS), unsupported(/'mask'.*too large/));
    }
  });
});

describe("sizes that follow from an image's shape", () => {
  const tooLarge = (message) => ({ code: 'IMAGE_TOO_LARGE', message });

  it('never makes a sliver much larger for a graph that resizes, nor too thin for it', () => {
    const sides = fc.oneof(fc.integer({ min: 1, max: 40 }), fc.integer({ min: 1, max: 1e6 }));
    fc.assert(
      fc.property(sides, sides, fc.integer({ min: 2, max: 1024 }), (width, height, side) => {
        const { networkInput } = place(
          { width, height },
          {
            preprocessing: { ...YOLO_INPUT, fit: 'own' },
            inputSize: { width: side, height: side },
            graphMapping: UNCHANGED,
          },
        );
        const [short, long] = Object.values(networkInput).sort((a, b) => a - b);
        assert.ok(short * long <= Math.max(width * height, 6 * side));
        assert.ok((short * side) / long >= 1);
        if (Math.min(width, height) * side >= 1.5 * Math.max(width, height))
          assert.deepEqual(networkInput, { width, height });
      }),
      {
        examples: [
          [20000, 1, 32],
          [1, 100000, 640],
        ],
      },
    );
  });

  it("refuses a sliver that Pillow's filter would widen row by row", () =>
    withDetector(
      rows([1, 3, 8, 640]).bytes(),
      { family: { head, input: { fit: 'stretch', antialias: true } } },
      async (detector) => {
        await assert.rejects(detector.detect(blank(1, 1e6)), tooLarge(/widen.*Crop/));
        assert.equal((await detector.detect(blank(1e5, 1))).detections.length, 1);
      },
    ));

  it('refuses a shape that a graph with no longest side would enlarge past the limit', () => {
    const g = new Sketch();
    const image = g.withAxes('Unsqueeze', g.input('image', 'float32', DYNAMIC.slice(1)), [0]);
    const sides = g.slice(g.op('Shape', [image]), 2, 4, 0);
    const scaled = g.op('Div', [g.op('Mul', [sides, g.int64(256)]), g.gather(sides, 0)]);
    const sizes = g.op('Concat', [g.int64([1, 3]), scaled], { axis: 0 });
    const resized = g.op('Resize', [image, '', '', sizes], { mode: 'linear' });
    const box = g.constant('float32', [0, 0, 9, 9, 1], [1, 1, 5]);
    const out = g.op('Add', [box, g.op('ReduceMax', [resized], { keepdims: 0 })]);
    return withDetector(g.output('out', 'float32', out, [1, 1, 5]).bytes(), ROWS, async (d) => {
      await assert.rejects(d.detect(blank(400, 4)), tooLarge(/25600.*16384/));
      assert.equal((await d.detect(blank(16, 4))).detections.length, 1);
    });
  });
});
