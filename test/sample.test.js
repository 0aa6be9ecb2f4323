const assert = require('node:assert/strict');
const { readFileSync, statSync } = require('node:fs');
const sharp = require('sharp');
const { withDetector } = require('./helpers/detect');
const { operatorsOf, runOurs, runOrt } = require('./helpers/graph');
const { itOnEachSet } = require('./helpers/instruction-sets');
const { assertFindsCodes, SAMPLE_MODEL, SAMPLE_IMAGE } = require('./helpers/sample');
const { assertSameTensor, tensor } = require('./helpers/tensors');

describe('the sample model', () => {
  const bytes = readFileSync(SAMPLE_MODEL);

  it("is under 1 MB, and has each of halfbox's three kernels", async () => {
    assert.ok(statSync(SAMPLE_MODEL).size < 1e6);
    const operators = await operatorsOf(bytes);
    for (const op of ['HardSigmoid', 'Resize', 'NonMaxSuppression'])
      assert.ok(operators.includes(op));
  });

  itOnEachSet('finds the codes with no options, in both precisions', async () => {
    for (const precision of ['fp32', 'fp16']) {
      await withDetector(SAMPLE_MODEL, { precision }, async (detector) => {
        const { detections } = await detector.detect(SAMPLE_IMAGE);
        assertFindsCodes(detections);
        assert.equal(detections[0].label, 'QR code');
      });
    }
  });

  it("gives ONNX Runtime's rows through its own NMS, on halfbox's kernels", async () => {
    const planes = await Promise.all(
      [0, 1, 2].map((channel) =>
        sharp(SAMPLE_IMAGE)
          .resize(320, 320, { fit: 'contain' })
          .extractChannel(channel)
          .raw()
          .toBuffer(),
      ),
    );
    const feeds = {
      picture: tensor(
        'float32',
        Array.from(Buffer.concat(planes), (level) => level / 255),
        [1, 3, 320, 320],
      ),
    };
    const { detections } = await runOrt(bytes, feeds);
    assert.deepEqual(detections.dims, [1, 3, 6]);
    assertSameTensor(
      (await runOurs(bytes, feeds, { kernels: 'all' })).detections,
      detections,
      1e-3,
    );
  });
});
