const assert = require('node:assert/strict');
const { withDetector } = require('../helpers/detect');
const { Sketch } = require('../helpers/graph');
const { blank } = require('../helpers/raw-heads');

const DYNAMIC = [undefined, 3, undefined, undefined];

/** Its one proposal has the network input's height as its score, in thousandths. */
function measuring({ dims = DYNAMIC, metadata = {}, stride = 32, values = 5 } = {}) {
  const g = new Sketch();
  const image = g.input('images', 'float32', dims);
  const height = g.cast(g.gather(g.op('Shape', [image]), 2), 'float32');
  const pooled = g.op('MaxPool', [image], { kernel_shape: [1, 1], strides: [stride, stride] });
  const zeros = g.op('Mul', [
    g.op('ReduceMax', [pooled], { axes: [1, 2, 3] }),
    g.constant('float32', 0),
  ]);
  const fixed = g.constant('float32', [16, 16, 8, 8, 1, 0].with(values - 1, 0).slice(0, values));
  const scale = g.constant('float32', Array(values).fill(0).with(-1, 0.001));
  const proposal = g.op('Add', [g.op('Add', [fixed, g.op('Mul', [scale, height])]), zeros]);
  const shape = values === 5 ? [5, 1] : [1, 6];
  g.output('out', 'float32', g.op('Reshape', [proposal, g.int64([-1, ...shape])]), [
    undefined,
    ...(values === 5 ? [5, undefined] : shape),
  ]);
  g.model.metadata = new Map(Object.entries(metadata));
  return g.bytes();
}

const heightFor = (model, options) =>
  withDetector(model, { family: 'yolov8', scoreThreshold: 0, ...options }, async (detector) =>
    Math.round(1000 * (await detector.detect(blank(64, 34))).detections[0].score),
  );

describe("rect's default", () => {
  it("is on for Ultralytics' dynamic exports, at the stride of the metadata or the backbone", async () => {
    assert.equal(await heightFor(measuring()), 352);
    assert.equal(await heightFor(measuring(), { inputSize: { width: 320, height: 320 } }), 192);
    assert.equal(await heightFor(measuring({ metadata: { stride: '64' } })), 384);
    assert.equal(await heightFor(measuring({ stride: 64 })), 384);
  });

  it('is off for a batch, a fixed side, a stride that does not fit and other families', async () => {
    assert.equal(await heightFor(measuring(), { rect: false }), 640);
    assert.equal(await heightFor(measuring(), { batchSize: 2 }), 640);
    assert.equal(await heightFor(measuring(), { batchSize: 2, rect: true }), 352);
    assert.equal(await heightFor(measuring({ dims: DYNAMIC.with(3, 640) })), 640);
    assert.equal(await heightFor(measuring({ metadata: { stride: '99968' } })), 640);
    assert.equal(await heightFor(measuring({ values: 6 }), { family: 'yolov5' }), 640);
  });
});
