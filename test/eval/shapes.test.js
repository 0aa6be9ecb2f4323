const assert = require('node:assert/strict');
const { seededRandom } = require('../../dist/base/random');
const { rotated } = require('../../dist/eval/measures/rotated');
const { cornersOf } = require('../../dist/geometry/rotated');
const { encodeRle, runsOf } = require('../../dist/geometry/rle');
const { scratchFolder } = require('../helpers/data');
const { folderSaver } = require('./data-sets');
const { evaluateWith } = require('./stand-in');

const SIZE = { width: 100, height: 50 };
const block = (width) => ({
  x: 10,
  y: 10,
  width,
  height: 20,
  data: new Uint8Array(20 * width).fill(1),
});
// Its box is right. Its other shapes overlap the labelled ones by 0.72 to 0.73, which passes 5 of the 10 levels.
const DETECTION = {
  classId: 0,
  score: 0.9,
  box: { x1: 10, y1: 10, x2: 50, y2: 30 },
  mask: block(29),
  rotated: { cx: 30, cy: 20, width: 20, height: 29, angle: Math.PI / 2 },
  keypoints: [
    { x: 20 + 16.5, y: 20 },
    { x: 99, y: 0 },
  ],
};
const CORNERS = [10, 10, 50, 10, 50, 30, 10, 30];
const [BOX, OUTLINE] = ['0 0.3 0.4 0.4 0.4', '0 0.1 0.2 0.5 0.2 0.5 0.6 0.1 0.6'];
const NAMES = { segment: 'masks', pose: 'keypoints', obb: 'rotated' };

const yolo = (text, yaml = '') => ({
  'labels/val/a.txt': text,
  'data.yaml': `val: images/val\nnames: [big cat]\n${yaml}`,
});
const dota = (text) => ({ 'labelTxt/a.txt': text });
const coco = (...annotations) => ({
  'a.json': JSON.stringify({
    images: [{ id: 1, file_name: 'a.jpg', ...SIZE }],
    categories: [{ id: 1, name: 'big cat' }],
    annotations: annotations.map((each) => ({
      image_id: 1,
      category_id: 1,
      bbox: [10, 10, 40, 20],
      ...each,
    })),
  }),
});

describe('the mAP of shapes', () => {
  const save = folderSaver(scratchFolder());
  const run = (task, files, options, detections = [DETECTION]) =>
    evaluateWith(
      save({ 'images/val/a.jpg': '', ...files }),
      task,
      ['big cat'],
      () => detections,
      options,
    );
  async function assertScores(task, files, expected, warning = /^$/, ...rest) {
    const result = await run(task, files, ...rest);
    const accuracy = result[NAMES[task]];
    assert.equal(accuracy && accuracy.mAP, expected, JSON.stringify(files));
    assert.match(result.warnings.join('\n'), warning);
    return result;
  }

  it('takes masks in every form', async () => {
    const { size, counts } = encodeRle(block(40), SIZE);
    const halves = [
      [10, 10, 35, 10, 35, 30, 10, 30],
      [25, 10, 50, 10, 50, 30, 25, 30],
    ];
    const forms = [
      CORNERS,
      halves,
      { size, counts },
      { size, counts: `b'${counts}'` },
      { size, counts: runsOf(block(40), SIZE) },
    ];
    for (const files of [yolo(OUTLINE), ...forms.map((segmentation) => coco({ segmentation }))])
      assert.equal((await assertScores('segment', files, 0.5)).mAP, 1);
  });

  it('takes rotated boxes in every form, with their corners in any order', async () => {
    for (const files of [
      yolo(OUTLINE),
      coco({ segmentation: [[...CORNERS, 10, 10]] }),
      dota(`\ufeffimagesource:GoogleEarth\r\ngsd:null\r\n${CORNERS.join(' ')} big-cat 0\r\n`),
      dota('10 10 50 10 10 30 50 30 Big cat'),
      dota('10 10 50 30 10 30 50 10 big_cat 0'),
    ])
      assert.equal((await assertScores('obb', files, 0.5)).mAP, 1);
  });

  it('takes keypoints in every form, and says which tolerances it assumed', async () => {
    const assumed = /^COCO's tolerances.*sigma of 1\/2.*$/;
    for (const files of [
      yolo(`${BOX} 0.2 0.4 1 0 0 0`, 'kpt_shape: [2, 3]'),
      yolo(`${BOX} 0.2 0.4 -1 -1`, 'kpt_shape: [2, 2]'),
      yolo(`${BOX} 0.2 0.4 0 0`, 'kpt_shape: [2, 2]'),
      coco({ keypoints: [20, 20, 2, 0, 0, 0], area: 424 }),
    ])
      await assertScores('pose', files, 0.5, assumed);
    const stated = (sigmas) =>
      yolo(`${BOX} 0.2 0.4 1 0 0 0`, `kpt_shape: [2, 3]\nkpt_oks_sigmas: ${sigmas}`);
    await assertScores('pose', stated('[9, 1]'), 1);
    await assertScores('pose', stated('[9, 1]'), 0, /near zero, though the boxes fit/, {
      keypointSigmas: [0.1, 1],
    });
    await assertScores('pose', stated('[9]'), null, /gives 2 keypoints\. Give as many/);
  });

  it('says what the annotations lack, and still scores and analyses the boxes', async () => {
    for (const [task, files, warning] of [
      ['segment', yolo(BOX), /no mask mAP, as no object.*three or more points/],
      ['segment', coco({ segmentation: [] }), /no mask mAP.*"segmentation"/],
      ['pose', yolo(OUTLINE), /no keypoint mAP.*kpt_shape/],
      ['pose', coco({ keypoints: [1, 2, 2] }), /gives 2 keypoints, and the annotations have 1/],
      ['obb', yolo(`${OUTLINE} 0.1 0.4`), /no rotated mAP.*four corners/],
    ]) {
      const { mAP, analysis } = await assertScores(task, files, null, warning, { analysis: true });
      assert.deepEqual([mAP, analysis.measure, analysis.found], [1, 'boxes', 1]);
    }
  });

  it('neither asks for nor punishes objects that are difficult or have no shape', async () => {
    const box = { x1: 60, y1: 10, x2: 80, y2: 30 };
    const other = {
      ...DETECTION,
      score: 0.95,
      box,
      mask: { ...block(20), x: 60 },
      rotated: { cx: 70, cy: 20, width: 20, height: 20, angle: 0 },
    };
    const both = [{}, [other, DETECTION]];
    const partly = coco({ segmentation: [CORNERS] }, { bbox: [60, 10, 20, 20] });
    await assertScores('segment', partly, 0.5, /leaves out 1 of 2 objects/, ...both);
    const lines = `${CORNERS.join(' ')} big-cat 0\n60 10 80 10 80 30 60 30 big-cat 1\n0 40 9 40 9 49 0 49 big-cat 1`;
    const { matched } = await assertScores('obb', dota(lines), 0.5, undefined, ...both);
    assert.deepEqual(
      [matched.format, matched.objects.scored, matched.objects.difficult],
      ['dota', 1, 2],
    );
  });

  it('refuses a malformed shape by its place, but only for a model that needs it', async () => {
    for (const [task, files, message] of [
      [
        'segment',
        coco({ segmentation: [[1, 2, 3, 4, 5]] }),
        /annotations\[0\]: segmentation must be a list of polygons/,
      ],
      [
        'segment',
        coco({ segmentation: { size: [50, 100], counts: [9, 9] } }),
        /add up to 50 × 100/,
      ],
      [
        'segment',
        coco({ segmentation: { size: [100, 50], counts: [5000] } }),
        /is \[50, 100\] and not \[100, 50\]/,
      ],
      ['pose', coco({ keypoints: [20, 20, 30, 20, 40, 20] }), /keypoints must be x, y and a flag/],
      [
        'pose',
        yolo(`${BOX} 20 20 2 0 0 0`, 'kpt_shape: [2, 3]'),
        /line 1: its keypoints must be shares/,
      ],
    ]) {
      await assert.rejects(run(task, files), { code: 'INVALID_ANNOTATIONS', message });
      const plain = await run('detect', files);
      assert.deepEqual([plain.mAP, NAMES[task] in plain, 'analysis' in plain], [1, false, false]);
    }
    await assert.rejects(
      run('obb', dota('gsd:1\n1 2 3 4 5 6 7 big-cat 0')),
      /line 2: DOTA's labels need/,
    );
  });

  it('scores over 100 rotated boxes of one class in an image', async () => {
    const boxes = Array.from({ length: 150 }, (_, i) => ({
      cx: 3 * i,
      cy: 9,
      width: 9,
      height: 1,
      angle: 1,
    }));
    const lines = boxes.map(
      (each) =>
        `${cornersOf(each)
          .flatMap(({ x, y }) => [x, y])
          .join(' ')} big-cat`,
    );
    const detections = boxes.map((each) => ({ ...DETECTION, rotated: each }));
    assert.equal((await run('obb', dota(lines.join('\n')), {}, detections)).rotated.mAP, 1);
  });

  it('has the rotated IoU that counting points gives', () => {
    const random = seededRandom(1);
    const someBox = () => ({
      cx: 8 + 4 * random(),
      cy: 8 + 4 * random(),
      width: 2 + 9 * random(),
      height: 2 + 9 * random(),
      angle: 7 * random(),
    });
    const has = ({ cx, cy, width, height, angle }, x, y) =>
      Math.abs((x - cx) * Math.cos(angle) + (y - cy) * Math.sin(angle)) < width / 2 &&
      Math.abs((y - cy) * Math.cos(angle) - (x - cx) * Math.sin(angle)) < height / 2;
    for (let trial = 0; trial < 20; trial++) {
      const [a, b] = [someBox(), someBox()];
      let [shared, either] = [0, 0];
      for (let x = 0; x < 20; x += 0.1) {
        for (let y = 0; y < 20; y += 0.1) {
          shared += has(a, x, y) && has(b, x, y);
          either += has(a, x, y) || has(b, x, y);
        }
      }
      const shape = { kind: 'corners', points: cornersOf(a).flatMap(({ x, y }) => [x, y]) };
      const [target] = rotated.targetsOf({ objects: [{ shape }] });
      assert.ok(Math.abs(target.overlap({ rotated: b }) - shared / either) < 0.01);
    }
  });
});
