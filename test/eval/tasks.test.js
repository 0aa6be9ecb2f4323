const assert = require('node:assert/strict');
const { writeFileSync } = require('node:fs');
const sharp = require('sharp');
const { evaluate, toRle } = require('../..');
const { toRectangle } = require('../../dist/geometry/boxes');
const { cornersOf } = require('../../dist/geometry/rotated');
const { scratchFolder } = require('../helpers/data');
const { noisyImage, withDetector } = require('../helpers/detect');
const { runCli } = require('../helpers/process');
const { obb, pose, segment } = require('../helpers/task-heads');
const { HEIGHT, WIDTH } = require('../helpers/yolo-heads');

const SIZE = { width: WIDTH, height: HEIGHT };
const BEST = { scoreThreshold: 0.01, maxDetections: 8 };

const toAnnotation = ({ classId, box, mask, keypoints, rotated }) => ({
  image_id: 1,
  category_id: classId,
  bbox: toRectangle(box),
  keypoints: keypoints?.flatMap(({ x, y }) => [x, y, 2]),
  segmentation: rotated
    ? [cornersOf(rotated).flatMap(({ x, y }) => [x, y])]
    : mask && toRle(mask, SIZE),
});

describe("a task's model, on its own detections as labels", () => {
  const scratch = scratchFolder();
  before(() =>
    sharp(noisyImage(WIDTH, HEIGHT).data, { raw: { ...SIZE, channels: 3 } }).toFile(
      scratch('a.png'),
    ),
  );

  async function label(build) {
    const model = await build();
    writeFileSync(scratch('model.onnx'), model);
    const { detections } = await withDetector(model, BEST, (each) => each.detect(scratch('a.png')));
    const categories = [...new Map(detections.map((each) => [each.classId, each.label]))].map(
      ([id, name]) => ({ id, name }),
    );
    const images = [{ id: 1, file_name: 'a.png' }];
    const annotations = detections.map(toAnnotation);
    writeFileSync(scratch('a.json'), JSON.stringify({ images, categories, annotations }));
  }

  for (const [name, build] of Object.entries({ masks: segment, keypoints: pose, rotated: obb })) {
    it(`scores 1 for its ${name}`, async () => {
      await label(build);
      const options = { ...BEST, annotations: scratch('a.json'), analysis: true };
      const result = await evaluate(scratch('model.onnx'), scratch('a.png'), options);
      const { measure, best, worstImages } = result.analysis;
      assert.deepEqual([result[name].mAP, measure, best.f1, worstImages], [1, name, 1, []]);
    });
  }

  it('prints both kinds of figure, and takes the tolerances of keypoints', async () => {
    await label(pose);
    const flags = [
      '--annotations',
      scratch('a.json'),
      '--max-detections',
      '8',
      '--keypoint-sigmas',
      '0.1',
    ];
    const { stdout, stderr } = runCli('eval', scratch('model.onnx'), scratch('a.png'), ...flags);
    assert.match(stdout, /^box mAP +\d[^]*^keypoint mAP +-$/m);
    assert.match(stderr, /Only boxes were scored.*Give as many positive numbers/);
  });
});
