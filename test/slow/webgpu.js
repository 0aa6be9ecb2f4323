// Real models on WebGPU, against the corpus. A software adapter takes seconds for each run.
const assert = require('node:assert/strict');
const { placeDetector } = require('../../dist/cli/inspect/placement');
const { assertFindsAll, EXACT, HALF } = require('../helpers/boxes');
const { modelPath, photoPath, referenceOf } = require('../helpers/corpus');
const { CORPUS, needs } = require('../helpers/data');
const { withDetector } = require('../helpers/detect');
const { needsLavapipe } = require('../helpers/lavapipe');
const { assertFindsCodes, SAMPLE_IMAGE, SAMPLE_MODEL } = require('../helpers/sample');

describe('real models on WebGPU', function () {
  this.timeout(600_000);
  needsLavapipe();
  needs(CORPUS);

  it("finds the sample's codes in fp16", () =>
    withDetector(SAMPLE_MODEL, { device: 'webgpu' }, async (detector) => {
      assert.equal((await detector.ready).arithmetic, 'fp16');
      assertFindsCodes((await detector.detect(SAMPLE_IMAGE)).detections);
    }));

  it("leaves none of a YOLO's network to the CPU", async () => {
    for (const name of ['yolov8n-dynamic', 'yolov5n-half', 'yolo26n', 'yolox-nano']) {
      const { nodes } = await placeDetector(modelPath(name), { device: 'webgpu' });
      assert.deepEqual(nodes.cpu, { 'halfbox.Letterbox': 1, 'halfbox.Detect': 1 }, name);
    }
  });

  it("keeps yolort's arithmetic on sizes on the CPU, and its features in one layout", async () => {
    const { nodes } = await placeDetector(modelPath('yolort-v5n-e2e'), { device: 'webgpu' });
    assert.deepEqual([nodes.cpu.Floor, nodes.webgpu.Floor], [2, undefined]);
    assert.ok(nodes.webgpu.Transpose < nodes.webgpu.Conv / 4);
  });

  for (const [precision, tolerance] of [
    ['fp32', EXACT],
    ['fp16', HALF],
  ]) {
    it(`gives UltraFace's faces in ${precision}`, () => {
      const name = 'ultraface-rfb-320';
      const { scoreThreshold, iouThreshold, images } = referenceOf(name);
      const [fullest] = Object.entries(images).sort(([, a], [, b]) => b.length - a.length);
      const options = { device: 'webgpu', precision, scoreThreshold, iouThreshold };
      return withDetector(modelPath(name), options, async (detector) => {
        assert.equal((await detector.ready).precision, precision);
        const one = Object.fromEntries([fullest]);
        await assertFindsAll(detector, one, photoPath, scoreThreshold, tolerance);
      });
    });
  }
});
