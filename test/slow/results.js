// Masks, crops and COCO results against pycocotools and OpenCV, in the Python that HALFBOX_PYTHON names.
const assert = require('node:assert/strict');
const { execFileSync } = require('node:child_process');
const { readFileSync } = require('node:fs');
const { join } = require('node:path');
const fc = require('fast-check');
const { crop, fromRle, toPolygons, toRle } = require('../..');
const { FORMATS } = require('../../dist/cli/detect/formats');
const { corpus } = require('../helpers/data');
const { detectionOf, noisyMasks } = require('../helpers/masks');
const { ROOT } = require('../helpers/process');

const readJson = (path) => JSON.parse(readFileSync(corpus('tasks', path)));

function reference(job, cases) {
  const args = ['-B', join(ROOT, 'test/reference/masks.py'), job];
  const options = { input: JSON.stringify(cases), maxBuffer: 2 ** 28, stdio: 'pipe' };
  return JSON.parse(execFileSync(process.env.HALFBOX_PYTHON, args, options));
}

describe('results', () => {
  it("have pycocotools' RLE, and a polygon for each of OpenCV's parts that fills it exactly", () => {
    const real = Object.values(readJson('expected/yolo11n-seg.json').images)
      .flat()
      .map(({ mask: rle }) => {
        const [mask, image] = [fromRle(rle), { width: rle.size[1], height: rle.size[0] }];
        assert.deepEqual(toRle(mask, image), rle);
        return { mask, image };
      });
    assert.equal(real.length, 60);
    const cases = [...real, ...fc.sample(noisyMasks, 2000)];
    const answers = reference(
      'describe_mask',
      cases.map(({ mask, image }) => ({
        mask: { ...mask, data: Buffer.from(mask.data).toString('hex') },
        image,
        polygons: toPolygons(mask).map((polygon) => polygon.flatMap(({ x, y }) => [x, y])),
      })),
    );
    cases.forEach(({ mask, image }, i) => {
      const { counts, filled, partAreas, polygonAreas } = answers[i];
      assert.equal(toRle(mask, image).counts, counts);
      assert.deepEqual(polygonAreas, partAreas);
      if (partAreas.length > 0) assert.equal(filled, counts);
    });
  });

  it('have rotated crops within a level of warpAffine', async () => {
    const path = corpus('tasks/images/airport.jpg');
    const boxes = [-2, -0.3, 0, 0.8, 1.9].map((angle) => ({
      cx: 528.4,
      cy: 308.2,
      width: 131,
      height: 90,
      angle,
    }));
    const crops = await crop(
      path,
      boxes.map((rotated) => detectionOf([0, 0, 1, 1], { rotated })),
    );
    reference(
      'straighten',
      boxes.map((box) => ({ path, ...box })),
    ).forEach((hex, i) => {
      const expected = Buffer.from(hex, 'hex');
      assert.equal(crops[i].data.length, expected.length);
      assert.ok(expected.every((value, at) => Math.abs(value - crops[i].data[at]) <= 1));
    });
  });

  it('that repeat the annotations get a perfect score from pycocotools', () => {
    const toKeypoints = (values) =>
      Array.from({ length: 17 }, (_, i) => ({ x: values[3 * i], y: values[3 * i + 1] }));
    const tasks = {
      segm: [
        'instance_masks',
        ({ segmentation, iscrowd }) => !iscrowd && { mask: fromRle(segmentation) },
      ],
      keypoints: [
        'person_keypoints',
        ({ keypoints, num_keypoints }) =>
          num_keypoints > 0 && { keypoints: toKeypoints(keypoints) },
      ],
    };
    const cases = Object.entries(tasks).map(([kind, [name, extrasOf]]) => {
      const { images, annotations } = readJson(`coco/${name}.json`);
      const format = FORMATS.coco({
        cocoIds: { image: (id) => id, category: ({ classId }) => classId },
      });
      const texts = images.map(({ id, width, height, file_name: file }) => {
        const detections = annotations
          .filter((each) => each.image_id === id && extrasOf(each))
          .map((each) =>
            detectionOf([0, 0, 9, 9], { classId: each.category_id, ...extrasOf(each) }),
          );
        return format.text({ file, width, height, detections }, id);
      });
      const results = JSON.parse(format.start + texts.join('') + format.end);
      return { annotations: corpus(`tasks/coco/${name}.json`), results, kind };
    });
    assert.deepEqual(
      reference('mean_precision', cases).map((score) => score.toFixed(6)),
      ['1.000000', '1.000000'],
    );
  });
});
