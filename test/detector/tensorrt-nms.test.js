const assert = require('node:assert/strict');
const { readFileSync } = require('node:fs');
const { decodeModel } = require('../../dist/onnx/io/decode');
const { asExpected, assertMatches, EXACT } = require('../helpers/boxes');
const { modelPath, photoPath } = require('../helpers/corpus');
const { CORPUS, needs } = require('../helpers/data');
const { infoOf, withDetector } = require('../helpers/detect');
const { prepared, Sketch } = require('../helpers/graph');
const { blank, brief } = require('../helpers/raw-heads');
const { endInEfficientNms } = require('../helpers/tensorrt');
const { yoloxBoxes } = require('../helpers/ready-boxes');

/** `inputs` has the dims and values of each of the plugin's inputs. */
function pluginModel(inputs, attributes) {
  const g = new Sketch();
  const mean = g.op('ReduceMean', [g.input('images', 'float32', [1, 3, 64, 64])], { keepdims: 0 });
  const [boxes, scores, ...anchors] = inputs.map(([dims, values]) =>
    g.constant('float32', values.flat(), dims),
  );
  const zero = g.op('Mul', [mean, g.constant('float32', 0)]);
  return endInEfficientNms(g, [boxes, g.op('Add', [scores, zero]), ...anchors], attributes);
}

const found = (model, options) =>
  withDetector(model, options, async (detector) =>
    (await detector.detect(blank())).detections.map(brief),
  );

const BOXES = [
  [1, 3, 4],
  [
    [0, 0, 20, 20],
    [0, 0, 20, 18],
    [30, 30, 50, 60],
  ],
];
const SCORES = [
  [1, 3, 2],
  [
    [0.9, 0.3],
    [0.8, 0],
    [0, 0.2],
  ],
];
const [FIRST, SECOND] = [
  ['0', 0.9, 0, 0, 20, 20],
  ['1', 0.3, 0, 0, 20, 20],
];

describe('the tensorrt-nms family', () => {
  it("takes the node's attributes as defaults, in a converted file too", async () => {
    const sketch = () => pluginModel([BOXES, SCORES]);
    const converted = ['auto', 'none'].map(
      async (kernels) => (await prepared(sketch(), { kernels })).model,
    );
    for (const model of [await sketch().bytes(), ...(await Promise.all(converted))]) {
      const { family, fixedOptions, warnings } = await infoOf(model);
      assert.deepEqual([family, fixedOptions], ['tensorrt-nms', []]);
      assert.match(warnings.join(), /gets RGB with 0 to 1/);
      assert.deepEqual(await found(model), [FIRST, SECOND]);
      const loose = { scoreThreshold: 0.1, iouThreshold: 0.95, multiLabel: false };
      assert.deepEqual(
        (await found(model, loose)).map(([, score]) => score),
        [0.9, 0.8, 0.2],
      );
    }
  });

  it('follows its background, activation, limit and suppression across classes', async () => {
    const using = (attributes) => found(pluginModel([BOXES, SCORES], attributes).bytes());
    assert.deepEqual(await using({ background_class: 0 }), [SECOND]);
    assert.deepEqual(await using({ background_class: 1 }), [FIRST]);
    assert.deepEqual(await using({ class_agnostic: 1 }), [FIRST]);
    assert.deepEqual(await using({ score_activation: 1, max_output_boxes: 1 }), [
      FIRST.with(1, 0.711),
    ]);
  });

  it('reads a box for each class', async () => {
    const model = pluginModel([
      [
        [1, 1, 2, 4],
        [
          [0, 0, 20, 20],
          [5, 6, 7, 8],
        ],
      ],
      [
        [1, 1, 2],
        [0.9, 0.3],
      ],
    ]);
    assert.deepEqual(await found(model.bytes()), [FIRST, ['1', 0.3, 5, 6, 7, 8]]);
  });

  it('decodes by anchors, whose order and units it reads', async () => {
    const offsets = [
      [1, 2, 4],
      [
        [0, 0, 0, 0],
        [0.5, 0, 0, Math.log(2)],
      ],
    ];
    const scores = [
      [1, 2, 1],
      [0, 0.9],
    ];
    const using = (anchors) =>
      found(pluginModel([offsets, scores, [[1, 2, 4], anchors]], { box_coding: 1 }).bytes());
    assert.deepEqual(await using([16, 16, 8, 8, 48, 16, 8, 8]), [['0', 0.9, 48, 8, 56, 24]]);
    const yFirst = [16, 16, 8, 8, 16, 48, 8, 8].map((value) => value / 64);
    assert.deepEqual(await using(yFirst), [['0', 0.9, 40, 16, 56, 24]]);
  });

  it('refuses a model whose outputs need more than the plugin', async () => {
    const g = pluginModel([BOXES, SCORES]);
    g.output(
      'masks',
      'float32',
      g.op('Conv', ['images', g.constant('float32', [1, 1, 1], [1, 3, 1, 1])]),
    );
    await assert.rejects(infoOf(g.bytes()), { code: 'UNKNOWN_FAMILY' });
  });

  describe('on real networks', () => {
    needs(CORPUS);
    const withObjectness = (g, rows) =>
      g.op('Mul', [g.slice(rows, 5, 85, 2), g.slice(rows, 4, 5, 2)]);
    const ENDINGS = {
      yolov5n: (g, rows) => [g.slice(rows, 0, 4, 2), withObjectness(g, rows)],
      yolov8n(g, columns) {
        const rows = g.op('Transpose', [columns], { perm: [0, 2, 1] });
        return [g.slice(rows, 0, 4, 2), g.slice(rows, 4, 84, 2)];
      },
      'yolox-nano': (g, rows) => [yoloxBoxes(g, rows), withObjectness(g, rows)],
    };

    for (const [name, finish] of Object.entries(ENDINGS)) {
      it(`finds what ${name} finds, by its recipe`, async () => {
        const g = new Sketch();
        g.model = await decodeModel(readFileSync(modelPath(name)));
        g.graph = g.model.graph;
        endInEfficientNms(g, finish(g, g.graph.outputs.pop().name), { box_coding: 1 });
        const run = (model, options) =>
          withDetector(model, options, async (d) => ({
            ...(await d.ready),
            ...(await d.detect(photoPath('bus.jpg'))),
          }));
        const same = {
          scoreThreshold: 0.25,
          iouThreshold: 0.5,
          multiLabel: true,
          classAgnostic: false,
        };
        const [actual, plain] = [await run(g.bytes()), await run(modelPath(name), same)];
        const fuses = ({ changes }) => changes.some(({ code }) => code === 'FUSE_HEAD');
        assert.deepEqual(
          [actual.family, actual.labels, fuses(actual)],
          ['tensorrt-nms', plain.labels, fuses(plain)],
        );
        assert.ok(plain.detections.length >= 4);
        assertMatches(actual.detections, asExpected(plain.detections), 0.25, EXACT, name);
      });
    }
  });
});
