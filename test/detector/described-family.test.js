const assert = require('node:assert/strict');
const { infoOf, withDetector } = require('../helpers/detect');
const { Sketch } = require('../helpers/graph');
const { blank, brief, constantModel } = require('../helpers/raw-heads');
const { yolortSketch } = require('../helpers/yolort');

const detect = (sketch, family, image = blank(), options = {}) =>
  withDetector(sketch.bytes(), { family }, async (detector) =>
    (await detector.detect(image, options)).detections.map(brief),
  );

describe("a family of one's own", () => {
  const rows = (values) => constantModel({ out: [[1, 1, values.length], values] });

  it('reads each layout and box format', async () => {
    const found = [['1', 0.75, 8, 16, 24, 48]];
    for (const [sketch, head] of [
      [rows([16, 32, 16, 32, 0, 0.75]), { layout: 'rows' }],
      [
        rows([8, 16, 24, 48, 1, 0, 0.75]),
        { layout: 'rows', boxFormat: 'corners', objectness: true },
      ],
      [
        rows([0.25, 0.5, 0.25, 0.5, 0.9, 0.75]),
        { layout: 'rows', normalised: true, background: 'first' },
      ],
      [rows([8, 16, 24, 48, 0.75, 1]), { layout: 'boxes' }],
      [
        rows([0.25, 0.5, Math.log(0.25), Math.log(0.5), 0, 0.75]),
        { layout: 'rows', boxFormat: 'cells', strides: [64] },
      ],
      [
        rows([16, 32, 16, 32, 30, -30, Math.log(3)]),
        { layout: 'rows', objectness: true, activation: 'sigmoid' },
      ],
      [
        constantModel({
          s: [
            [1, 3, 1],
            [-30, Math.log(3), 0],
          ],
          b: [
            [1, 4, 1],
            [16, 32, 16, 32],
          ],
        }),
        { layout: 'columns', output: 'b', scores: 's', activation: 'softmax', background: 'last' },
      ],
    ]) {
      assert.deepEqual(await detect(sketch, { head }), found, JSON.stringify(head));
    }
  });

  it('maps boxes back from each fit', async () => {
    const head = { layout: 'boxes' };
    for (const [fit, box] of [
      ['centre', [16, 8, 48, 24]],
      ['top-left', [16, 40, 48, 56]],
      ['stretch', [16, 20, 48, 28]],
    ]) {
      const found = await detect(
        rows([8, 20, 24, 28, 0.5, 0]),
        { input: { fit }, head },
        blank(128, 64),
      );
      assert.deepEqual(found, [['0', 0.5, ...box]]);
    }
  });

  it('feeds the colours that it describes, to every place of a fixed batch', async () => {
    // The box is the last image's mean for each channel, and the mask's sum.
    const g = new Sketch();
    const means = g.op('ReduceMean', [g.input('x', 'float32', [2, 3, 8, 8])], {
      axes: [2, 3],
      keepdims: 0,
    });
    const mask = g.cast(g.input('mask', 'int64', [undefined, undefined, undefined]), 'float32');
    const count = g.op('Reshape', [g.op('ReduceSum', [mask]), g.int64([1])]);
    const parts = [
      g.gather(means, 1),
      g.op('Div', [count, g.constant('float32', 16)]),
      g.constant('float32', [1, 0]),
    ];
    g.output(
      'y',
      'float32',
      g.op('Reshape', [g.op('Concat', parts, { axis: 0 }), g.int64([1, 1, 6])]),
      [1, 1, 6],
    );
    const input = { order: 'bgr', mean: [20, 10, 0], std: [10, 5, 2] };
    const image = {
      data: Uint8Array.from({ length: 192 }, (_, i) => [10, 20, 30][i % 3]),
      width: 8,
      height: 8,
    };
    assert.deepEqual(await detect(g, { input, head: { layout: 'boxes' } }, image), [
      ['0', 1, 1, 2, 5, 8],
    ]);
  });

  describe('that extends a built-in one', () => {
    /** As YOLOv5's head, whose score is the red of the third pixel. */
    function sampling() {
      const g = new Sketch();
      const pixels = g.op('Reshape', [g.input('x', 'float32', [1, 3, 3, 8]), g.int64([1, 1, -1])]);
      const parts = [g.constant('float32', [4, 1.5, 8, 3, 1], [1, 1, 5]), g.slice(pixels, 2, 3, 2)];
      return g.output('y', 'float32', g.op('Concat', parts, { axis: 2 }), [1, 1, 6]);
    }
    const image = { data: Uint8Array.of(0, 255, 10, 200, 30, 255), width: 3, height: 2 };

    it('changes only what it names', async () => {
      // OpenCV gives 111 there, and 131 with INTER_CUBIC.
      for (const [input, value] of [
        [{}, 111],
        [{ interpolation: 'cubic' }, 131],
      ]) {
        const family = { extends: 'yolov5', input: { ...input, fit: 'stretch' } };
        const score = Number((value / 255).toFixed(3));
        assert.deepEqual(await detect(sampling(), family, image), [['0', score, 0, 0, 3, 2]]);
        assert.deepEqual(
          await detect(sampling(), { ...family, defaults: { scoreThreshold: 0.6 } }, image),
          [],
        );
      }
    });

    it("has that family's name unless it has its own, and outranks the graph's defaults", async () => {
      const family = {
        extends: 'yolort',
        input: { size: { width: 64, height: 32 } },
        defaults: { maxDetections: 2 },
      };
      const sketch = yolortSketch({ scoreThreshold: 0.1 });
      const info = await infoOf(sketch.bytes(), { family });
      assert.deepEqual([info.family, info.inputSize], ['yolort', family.input.size]);
      assert.equal(
        (await infoOf(sketch.bytes(), { family: { ...family, name: 'mine' } })).family,
        'mine',
      );
      assert.equal((await detect(sketch, family)).length, 2);
    });

    it('refuses what cannot be honoured', async () => {
      const [own, cubic] = [yolortSketch({ preprocess: 64 }), { interpolation: 'cubic' }];
      for (const [sketch, family, code, message] of [
        [own, { extends: 'yolo' }, 'INVALID_ARGUMENT', /family\.extends.*'yolort'/],
        [own, { extends: 'yolort', head: { layout: 'rows' } }, 'INVALID_ARGUMENT', /family\.head/],
        [own, { extend: 'yolort' }, 'INVALID_ARGUMENT', /'extends'/],
        [own, { extends: 'yolov8' }, 'UNKNOWN_FAMILY', /yolov8's head/],
        [own, { extends: 'yolort', input: cubic }, 'UNSUPPORTED_OPTION', /interpolation/],
        [
          own,
          { extends: 'yolort', defaults: { classAgnostic: true } },
          'UNSUPPORTED_OPTION',
          /classAgnostic/,
        ],
        [
          sampling(),
          { extends: 'yolov5', input: { ...cubic, antialias: true } },
          'UNSUPPORTED_OPTION',
          /antialias/,
        ],
      ]) {
        await assert.rejects(infoOf(sketch.bytes(), { family, kernels: 'none' }), {
          code,
          message,
        });
      }
    });
  });

  it('has its name and defaults', async () => {
    const family = { name: 'mine', head: { layout: 'rows' }, defaults: { scoreThreshold: 0.8 } };
    const sketch = rows([16, 32, 16, 32, 0.75]);
    assert.equal((await infoOf(sketch.bytes(), { family })).family, 'mine');
    assert.deepEqual(await detect(sketch, family), []);
    assert.equal((await detect(sketch, family, blank(), { scoreThreshold: 0.5 })).length, 1);
  });

  it('names the field that is wrong', async () => {
    for (const [family, message] of [
      [null, /family must be an object/],
      [{}, /family\.head must be an object/],
      [{ head: {} }, /family\.head\.layout/],
      [{ head: { layout: 'rows', normalized: true } }, /field of family\.head.*'normalised'/],
      [{ head: { layout: 'rows', boxFormat: 'cells' } }, /family\.head\.strides/],
      [{ head: { layout: 'rows', output: 'y' } }, /family\.head\.output.*'out'/],
      [{ head: { layout: 'boxes' } }, /fits 5 values/],
      [{ head: { layout: 'rows', objectness: true } }, /fits 5 values/],
      [{ head: { layout: 'rows' }, input: { std: [1, 0, 1] } }, /family\.input\.std/],
      [{ head: { layout: 'rows' }, input: { std: [1, 1e-60, 1] } }, /family\.input.*std/],
      [{ head: { layout: 'rows' }, defaults: { iouThreshold: 2 } }, /iouThreshold/],
    ]) {
      await assert.rejects(infoOf(rows([1, 2, 3, 4, 5]).bytes(), { family }), {
        code: 'INVALID_ARGUMENT',
        message,
      });
    }
  });
});
