// A detector on CUDA under the loads of a service.
const assert = require('node:assert/strict');
const { setImmediate } = require('node:timers/promises');
const sharp = require('sharp');
const { BLOB_OPTIONS, blobModel, withBlobs } = require('../helpers/blobs');
const {
  asExpected,
  assertFindsAll,
  assertMatches,
  edges,
  EXACT,
  HALF,
} = require('../helpers/boxes');
const { modelPath, photoPath, referenceOf } = require('../helpers/corpus');
const { needsCuda } = require('../helpers/cuda');
const { needs } = require('../helpers/data');
const { withDetector } = require('../helpers/detect');
const { BLACK, ENDLESS_OPTIONS, endlessModel, WHITE } = require('../helpers/endless');
const { assertFindsCodes, SAMPLE_IMAGE, SAMPLE_MODEL } = require('../helpers/sample');

const device = 'cuda';
const times = (count, make) => Array.from({ length: count }, (_, i) => make(i));

/** The sample's photo, moved to the right, so that no call can pass with another's answer. */
async function movedSample(left) {
  const { data, info } = await sharp(SAMPLE_IMAGE)
    .extend({ left, background: 'grey' })
    .raw()
    .toBuffer({ resolveWithObject: true });
  return { data, width: info.width, height: info.height };
}

describe('serving from CUDA', function () {
  this.timeout(300_000);
  needsCuda();

  for (const precision of ['fp32', 'fp16']) {
    it(`gives each image of a batch its own box, in ${precision}`, () => {
      const options = { ...BLOB_OPTIONS, device, precision, batchSize: 16, concurrency: 2 };
      return withDetector(blobModel({ batch: 'dynamic' }), options, async (detector) => {
        // Two full batches, and a part of one.
        const boxes = times(37, (i) => [i, i >> 1, i + 9, i + 5]);
        const results = await Promise.all(
          boxes.map((box) => detector.detect(withBlobs(64, 64, box))),
        );
        assert.deepEqual(
          results.map(({ detections }) => detections.map(edges)),
          boxes.map((box) => [box]),
        );
      });
    });

    it(`finds in tiles what the whole image is too small to show, in ${precision}`, () =>
      withDetector(SAMPLE_MODEL, { device, precision }, async (detector) => {
        const large = await sharp(SAMPLE_IMAGE)
          .extend({ right: 4400, bottom: 2600, background: 'grey' })
          .jpeg()
          .toBuffer();
        assertFindsCodes((await detector.detect(large, { tile: { size: 800 } })).detections);
      }));

    it(`answers 96 calls at once, on two detectors of four threads, in ${precision}`, async () => {
      const images = await Promise.all(times(6, (i) => movedSample(16 * i)));
      const options = { device, precision, concurrency: 4 };
      const alone = await withDetector(SAMPLE_MODEL, { device, precision }, (detector) =>
        Promise.all(images.map((image) => detector.detect(image))),
      );
      const serve = () =>
        withDetector(SAMPLE_MODEL, options, (detector) =>
          Promise.all(times(48, (i) => detector.detect(images[i % 6]))),
        );
      // Each thread has its own cuDNN, which may choose algorithms that round in other ways.
      const tolerance = precision === 'fp32' ? EXACT : HALF;
      (await Promise.all([serve(), serve()])).flat().forEach(({ detections }, i) => {
        assert.equal(detections.length, 3);
        assertMatches(detections, asExpected(alone[i % 6].detections), 0, tolerance, `call ${i}`);
      });
    });
  }

  it('stops a run that would never end, and goes on with the next', () =>
    withDetector(endlessModel(), { ...ENDLESS_OPTIONS, device, precision: 'fp32' }, async (d) => {
      const before = (await d.detect(BLACK)).detections;
      await assert.rejects(d.detect(WHITE, { signal: AbortSignal.timeout(200) }), {
        code: 'ABORTED',
      });
      assert.deepEqual((await d.detect(BLACK)).detections, before);
    }));

  it('answers the calls between those that are aborted at any moment', async () => {
    const image = await movedSample(0);
    await withDetector(SAMPLE_MODEL, { device, concurrency: 2 }, async (detector) => {
      await detector.detect(image);
      const { total } = (await detector.detect(image)).timings;
      let aborted = 0;
      for (let round = 0; round < 40; round++) {
        const controller = new AbortController();
        const doomed = detector.detect(image, controller).then(
          ({ detections }) => assertFindsCodes(detections),
          (error) => {
            assert.equal(error.code, 'ABORTED', error.message);
            aborted++;
          },
        );
        const spared = detector.detect(image);
        // A timer is too coarse for a run of a millisecond.
        const due = performance.now() + (total * round) / 40;
        do await setImmediate();
        while (performance.now() < due);
        controller.abort();
        assertFindsCodes((await Promise.all([spared, doomed]))[0].detections);
      }
      assert.ok(aborted > 0, 'Every run had ended before its abort.');
    });
  });

  describe('with the corpus,', () => {
    needs(modelPath('yolov8n-dynamic'));

    for (const [precision, tolerance] of [
      ['fp32', EXACT],
      ['fp16', HALF],
    ]) {
      it(`gives YOLOv8n's reference boxes from batches of 16, in ${precision}`, () => {
        const { scoreThreshold, iouThreshold, images } = referenceOf('yolov8n-dynamic');
        const options = { device, precision, batchSize: 16, scoreThreshold, iouThreshold };
        return withDetector(modelPath('yolov8n-dynamic'), options, async (detector) => {
          await detector.ready;
          const findsOne = (entry) =>
            assertFindsAll(
              detector,
              Object.fromEntries([entry]),
              photoPath,
              scoreThreshold,
              tolerance,
            );
          await Promise.all(Object.entries(images).map(findsOne));
        });
      });
    }
  });
});
