// Run by mocha: the trained models for masks, keypoints and oriented boxes, in every way of running.
const assert = require('node:assert/strict');
const sharp = require('sharp');
const { probIou } = require('../../dist/geometry/rotated');
const { edges, iou } = require('../helpers/boxes');
const {
  compareWithUltralytics,
  FAIR,
  FAIR_IN_FP16,
  maskIou,
  taskModel,
  taskPhoto,
  taskReference,
  withoutMetadata,
} = require('../helpers/corpus-tasks');
const { withDetector } = require('../helpers/detect');

const MODELS = ['yolo11n-seg', 'yolo11n-pose', 'yolo26n-obb', 'yolo26n-obb-raw-half'];
const toRotated = ([cx, cy, width, height, angle]) => ({ cx, cy, width, height, angle });

/** Whether a detection is the same object, where the network saw other pixels. */
function resembles(found, wanted) {
  if (found.classId !== wanted.classId) return false;
  if (wanted.obb) return probIou(found.rotated, toRotated(wanted.obb)) > 0.6;
  if (iou(edges(found), wanted.box) < 0.7) return false;
  if (wanted.mask) return maskIou(found.mask, wanted) > 0.7;
  const reach = 0.1 * (wanted.box[3] - wanted.box[1]);
  return wanted.keypoints.every(
    ([x, y, score], i) =>
      score < 0.9 || Math.hypot(found.keypoints[i].x - x, found.keypoints[i].y - y) < reach,
  );
}

describe('the trained models for other tasks', function () {
  this.timeout(300_000);

  for (const name of MODELS) {
    const isHalf = name.endsWith('half');
    const photo = name.includes('obb') ? 'airport.jpg' : 'bus.jpg';
    const finds = (model, options, most, reference = name) =>
      withDetector(model, { ...options, fullDecode: true }, (detector) =>
        compareWithUltralytics(detector, reference, most),
      );
    const fair = isHalf ? FAIR_IN_FP16 : FAIR;

    it(`${name} finds what Ultralytics does`, () => finds(taskModel(name), {}, fair));
    it(`${name} does so with no kernels`, () => finds(taskModel(name), { kernels: 'none' }, fair));
    it(`${name} does so in fp16`, () =>
      finds(taskModel(name), { precision: 'fp16' }, FAIR_IN_FP16));
    it(`${name} does so with no metadata`, () => finds(withoutMetadata(taskModel(name)), {}, fair));
    if (isHalf)
      it(`${name} suppresses as Ultralytics does`, () =>
        finds(taskModel(name), {}, fair, `${name}.low`));

    it(`${name} finds the sure objects in tiles`, () =>
      withDetector(taskModel(name), {}, async (detector) => {
        const { detections } = await detector.detect(taskPhoto(photo), { tile: true });
        const sure = taskReference(name).images[photo].filter(({ score }) => score > 0.8);
        assert.ok(sure.length > 0);
        for (const wanted of sure)
          assert.equal(
            detections.filter((found) => resembles(found, wanted)).length,
            1,
            `${wanted.box}`,
          );
      }));
  }

  it('masks have the size of a JPEG that is decoded smaller, and turned upright', async () => {
    const large = sharp(taskPhoto('bus.jpg')).resize(3240, 4320).jpeg({ quality: 95 });
    const file = await sharp(await large.toBuffer())
      .rotate(-90)
      .withMetadata({ orientation: 6 })
      .jpeg()
      .toBuffer();
    const [shrunk, full] = await Promise.all(
      [false, true].map((fullDecode) =>
        withDetector(taskModel('yolo11n-seg'), { fullDecode, scoreThreshold: 0.8 }, (detector) =>
          detector.detect(file),
        ),
      ),
    );
    assert.deepEqual([shrunk.width, shrunk.height], [3240, 4320]);
    assert.ok(full.detections.length >= 2);
    const areaOf = ({ mask }) => mask.data.reduce((sum, byte) => sum + byte, 0);
    for (const wanted of full.detections) {
      const found = shrunk.detections.find((each) => iou(edges(each), edges(wanted)) > 0.9);
      assert.ok(Math.abs(areaOf(found) / areaOf(wanted) - 1) < 0.05);
    }
  });
});
