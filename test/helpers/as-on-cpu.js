// Small networks with random weights, which a GPU must run as the CPU does.
const assert = require('node:assert/strict');
const { assertMatches, asExpected, EXACT, within } = require('./boxes');
const { noisyImage, withDetector } = require('./detect');
const { obb, pose, segment } = require('./task-heads');
const { HEIGHT, WIDTH, yolov8 } = require('./yolo-heads');
const { yolortSketch } = require('./yolort');

const IMAGE = noisyImage(WIDTH, HEIGHT);
const BEST = { scoreThreshold: 0.01, iouThreshold: 1, maxDetections: 20 };

const bestOf = (model, options, image = IMAGE) =>
  withDetector(model, { ...BEST, ...options }, async (detector) => {
    assert.equal((await detector.ready).device, options?.device ?? 'cpu');
    return (await detector.detect(image)).detections;
  });

/** `options` has the device, and the rest of them hold on the CPU too. */
async function assertBestAsOnCpu(model, options, tolerance, image) {
  const onCpu = { ...options, device: 'cpu', precision: 'fp32' };
  const expected = asExpected(await bestOf(model, onCpu, image));
  const least = expected.at(-1).score;
  assert.ok(
    expected.some(({ score }) => score > least + tolerance.margin),
    'The margin excuses every box.',
  );
  const found = await bestOf(model, options, image);
  assertMatches(found, expected, least, tolerance, options.device);
}

/** Every number in a detection, with a mask as its area. */
const numbersIn = (value) =>
  ArrayBuffer.isView(value)
    ? [value.reduce((sum, byte) => sum + byte, 0)]
    : Object.values(value).flatMap((each) => (typeof each === 'object' ? numbersIn(each) : each));

function itRunsSmallNetworksAsTheCpu(device) {
  it("finds the CPU's boxes, in fp32 and by default in fp16", async () => {
    await assertBestAsOnCpu(yolov8(), { device, precision: 'fp32' }, EXACT);
    await assertBestAsOnCpu(yolov8(), { device }, within(0.5, 2e-3, 2e-3));
  });

  for (const [model, field] of [
    [segment, 'mask'],
    [pose, 'keypoints'],
    [obb, 'rotated'],
  ]) {
    it(`gives the CPU's ${field}`, async () => {
      const [best] = await bestOf(model());
      assert.ok(best[field]);
      for (const [precision, share] of [
        ['fp32', 1e-3],
        ['fp16', 2e-2],
      ]) {
        const wanted = numbersIn(best[field]);
        const isTwin = (found) =>
          numbersIn(found[field]).every(
            (value, i) =>
              value === wanted[i] ||
              Math.abs(value - wanted[i]) <= share * Math.max(1, Math.abs(wanted[i])),
          );
        const found = await bestOf(model(), { device, precision });
        const first = found[0] && numbersIn(found[0][field]);
        assert.ok(found.some(isTwin), `${precision} lacks ${wanted}. Its best has ${first}`);
      }
    });
  }

  it("finds the CPU's boxes with a graph that resizes the image itself", () =>
    assertBestAsOnCpu(
      yolortSketch({ preprocess: 32 }).bytes(),
      { device, precision: 'fp32' },
      EXACT,
    ));
}

module.exports = { assertBestAsOnCpu, itRunsSmallNetworksAsTheCpu };
