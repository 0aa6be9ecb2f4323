const assert = require('node:assert/strict');
const { infoOf, withDetector } = require('../helpers/detect');
const { Sketch } = require('../helpers/graph');
const { brief } = require('../helpers/raw-heads');

const WHITE = { data: new Uint8Array(200 * 100).fill(255), width: 200, height: 100 };

/** One query. Its logit for class 1 is the network input's mean red, and that for class 3 is 1. */
function rfDetr(classes, { metadata, attends = true, masks = false } = {}) {
  const g = new Sketch();
  const red = g.op('ReduceMean', [g.slice(g.input('input', 'float32', [1, 3, 32, 32]), 0, 1, 1)], {
    keepdims: 0,
  });
  const token = g.op('Reshape', [red, g.int64([1, 1, 1])]);
  const query = attends ? g.op('MatMul', [g.op('Softmax', [token]), token]) : token;
  const row = (values) => g.constant('float32', values, [1, 1, values.length]);
  const layer = (weights, bias) => g.op('Add', [g.op('MatMul', [query, row(weights)]), row(bias)]);
  const size = row([0.2, 0.2]);
  const centre = g.op('Add', [g.op('Mul', [layer([0, 0], [1, 0]), size]), row([0.3, 0.5])]);
  const grown = g.op('Mul', [g.op('Exp', [layer([0, 0], [0, Math.log(2)])]), size]);
  g.output('dets', 'float32', g.op('Concat', [centre, grown], { axis: -1 }), [1, 1, 4]);
  const filled = (value) => Array(classes).fill(value);
  const logits = layer(filled(0).with(1, 1), filled(-9).with(1, 0).with(3, 1));
  g.output('labels', 'float32', logits, [1, 1, classes]);
  if (masks) g.output('masks', 'float32', g.op('Relu', ['input']), [1, 3, 32, 32]);
  if (metadata) g.model.metadata = new Map([['rfdetr_inference', JSON.stringify(metadata)]]);
  return g.bytes();
}

const found = (model) =>
  withDetector(model, {}, async (d) => (await d.detect(WHITE)).detections.map(brief));

describe('RF-DETR', () => {
  it("is stretched and normalised as ImageNet, and gives several of COCO's ids for a box", async () => {
    // The sigmoid of (1 - 0.485) / 0.229.
    assert.deepEqual(await found(rfDetr(91)), [
      ['person', 0.905, 80, 30, 120, 70],
      ['car', 0.731, 80, 30, 120, 70],
    ]);
  });

  it("is not taken for another DETR with that one's number of classes", async () => {
    for (const classes of [4, 80, 92])
      assert.equal((await infoOf(rfDetr(classes))).family, 'rf-detr');
  });

  it('takes its names, colours and limit from its metadata', async () => {
    const metadata = {
      input_shape: [1, 3, 32, 32],
      means: [0.5, 0.5, 0.5],
      stds: [0.25, 0.25, 0.25],
      class_id_to_name: { 0: 'nut', 1: 'bolt', 2: 'washer' },
      num_classes: 3,
      num_select: 1,
    };
    assert.deepEqual(await found(rfDetr(4, { metadata })), [['bolt', 0.881, 80, 30, 120, 70]]);
    const { warnings } = await infoOf(rfDetr(4, { metadata: { ...metadata, stds: [0, 0, 0] } }));
    assert.match(warnings.join(), /antialias/);
  });

  it('is refused with masks, or without attention', async () => {
    await assert.rejects(infoOf(rfDetr(91, { masks: true })), { message: /segmentation/ });
    await assert.rejects(infoOf(rfDetr(91, { attends: false })), { code: 'UNKNOWN_FAMILY' });
  });
});
