// What quantize() costs in mAP on the corpus, calibrated on 32 photos and measured on the other 96.
const assert = require('node:assert/strict');
const { readdirSync } = require('node:fs');
const { evaluate, quantize } = require('../..');
const { modelPath, photoPath } = require('../helpers/corpus');
const { corpus } = require('../helpers/data');
const { infoOf, withDetector } = require('../helpers/detect');
const { operatorsOf, ortSession } = require('../helpers/graph');

const annotations = corpus('coco/instances.json');
const photos = readdirSync(corpus('coco/images'))
  .sort()
  .map((name) => corpus('coco/images', name));

const MOST_LOSS = {
  yolov8n: 0.01,
  yolov5n: 0.01,
  yolo26n: 0.01,
  // Depthwise networks have no target, and this only shows that they still work.
  'yolox-nano': 0.05,
  'picodet-xs-320-nms': 0.05,
};

const OTHER_FORMS = ['yolort-v5n-e2e-half', 'yolov8n-dynamic', 'yolov8n-nms', 'ultraface-rfb-320'];

describe('quantised models of the corpus', function () {
  this.timeout(300_000);

  for (const [name, most] of Object.entries(MOST_LOSS)) {
    it(`lose at most ${most} mAP for ${name}`, async () => {
      const { model, changes, warnings } = await quantize(modelPath(name), photos.slice(0, 32));
      const measure = async (each) => (await evaluate(each, photos.slice(32), { annotations })).mAP;
      const [before, after] = [await measure(modelPath(name)), await measure(model)];
      const { message } = changes.find(({ code }) => code === 'QUANTISE');
      console.log(name, before.toFixed(4), after.toFixed(4), message);
      assert.deepEqual(warnings, (await infoOf(modelPath(name), {})).warnings);
      assert.ok(before - after <= most);
    });
  }

  for (const name of OTHER_FORMS) {
    it(`are standard, and find the same best object, for ${name}`, async () => {
      const { model } = await quantize(modelPath(name), photos.slice(0, 8));
      assert.ok((await operatorsOf(model)).every((op) => !op.includes('.')));
      await (await ortSession(model)).release();
      const find = (each) => withDetector(each, {}, (one) => one.detect(photoPath('bus.jpg')));
      const [best] = (await find(modelPath(name))).detections;
      const isNear = ({ classId, score, box }) =>
        classId === best.classId &&
        Math.abs(score - best.score) < 0.1 &&
        Object.keys(box).every((side) => Math.abs(box[side] - best.box[side]) < 20);
      assert.ok((await find(model)).detections.some(isNear));
    });
  }
});
