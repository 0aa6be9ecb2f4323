const assert = require('node:assert/strict');
const { readdirSync, readFileSync, writeFileSync } = require('node:fs');
const { basename } = require('node:path');
const sharp = require('sharp');
const { crop, draw, fromRle } = require('..');
const { ownIds } = require('../dist/cli/detect/coco-ids');
const { FORMATS } = require('../dist/cli/detect/formats');
const { scratchFolder } = require('./helpers/data');
const { detectionOf, sketchedMask } = require('./helpers/masks');
const { runCli } = require('./helpers/process');
const { rawHeadModel } = require('./helpers/raw-heads');
const { segment } = require('./helpers/task-heads');

const EXTRAS = {
  segment: { mask: sketchedMask(2, 1, '##', '##') },
  pose: {
    keypoints: [
      { x: 2.5, y: 1, score: 0.75, name: 'nose' },
      { x: 11, y: 2, score: 0.25 },
    ],
  },
  obb: { rotated: { cx: 3, cy: 2, width: 2, height: 1, angle: Math.PI / 2 } },
};
const RLE = { size: [5, 10], counts: ';230m0' };

function written(name, task, options, extras = EXTRAS[task]) {
  const { start = '', text, end = '' } = FORMATS[name]({ task, cocoIds: ownIds(), ...options });
  const detections = [detectionOf([2, 1, 4, 3], extras)];
  return start + text({ file: '7.png', width: 10, height: 5, detections }, '7', 0) + end;
}

describe("halfbox detect's formats for each task", () => {
  it('have the mask as RLE in JSON, and the rest as it is', () => {
    const first = (name, task) => [JSON.parse(written(name, task))].flat()[0].detections[0];
    assert.deepEqual([first('json', 'segment').mask, first('jsonl', 'segment').mask], [RLE, RLE]);
    for (const task of ['pose', 'obb'])
      assert.deepEqual(first('json', task), detectionOf([2, 1, 4, 3], EXTRAS[task]));
  });

  it("have COCO's fields", () => {
    const plain = {
      image_id: 7,
      category_id: 0,
      bbox: [2, 1, 2, 2],
      score: 0.5,
      file_name: '7.png',
    };
    const result = (task) => JSON.parse(written('coco', task))[0];
    assert.deepEqual(result('detect'), plain);
    assert.deepEqual(result('segment'), { ...plain, segmentation: RLE });
    assert.deepEqual(result('pose'), { ...plain, keypoints: [2.5, 1, 0.75, 11, 2, 0.25] });
    assert.deepEqual(result('obb'), {
      ...plain,
      rbox: [3, 2, 2, 1, Math.PI / 2],
      poly: [2.5, 3, 3.5, 3, 3.5, 1, 2.5, 1],
    });
  });

  it('have further CSV columns', () => {
    const further = (task) =>
      written('csv', task)
        .split('\n', 2)
        .map((line) => line.split(',').slice(12).join());
    assert.deepEqual(further('detect'), ['', '']);
    assert.deepEqual(further('segment'), [
      'maskArea,mask',
      `4,"{""size"":[5,10],""counts"":""${RLE.counts}""}"`,
    ]);
    assert.deepEqual(further('pose'), ['keypoints', '"[[2.5,1,0.75],[11,2,0.25]]"']);
    assert.deepEqual(further('obb'), ['cx,cy,rotatedWidth,rotatedHeight,angle', '3,2,2,1,1.5708']);
  });

  it("have Ultralytics' label lines", () => {
    const line = (...args) =>
      written('yolo', ...args)
        .split(' ')
        .map(Number)
        .join(' ');
    assert.equal(line('segment'), '0 0.2 0.2 0.4 0.2 0.4 0.6 0.2 0.6');
    assert.equal(line('obb', { withScores: true }), '0 0.25 0.6 0.35 0.6 0.35 0.2 0.25 0.2 0.5');
    assert.equal(line('pose'), '0 0.3 0.4 0.2 0.4 0.25 0.2 2 1 0.4 0');
    assert.equal(line('pose', { keypointThreshold: 0.2 }), '0 0.3 0.4 0.2 0.4 0.25 0.2 2 1 0.4 2');
    assert.equal(
      line('pose', { withScores: true }),
      '0 0.3 0.4 0.2 0.4 0.25 0.2 0.75 1 0.4 0.25 0.5',
    );
    assert.equal(line('pose', {}, { keypoints: [{ x: 1, y: 1 }] }), '0 0.3 0.4 0.2 0.4 0.1 0.2');
    assert.equal(written('yolo', 'segment', {}, { mask: sketchedMask(2, 1, '..') }), '');
  });
});

describe("halfbox detect's drawings and crops", () => {
  const scratch = scratchFolder();
  const detect = (...args) => runCli('detect', scratch('model.onnx'), scratch('a.png'), ...args);

  before(async () => {
    const metadata = { names: "{0: '../up é'}", author: 'Ultralytics' };
    writeFileSync(
      scratch('model.onnx'),
      await rawHeadModel('yolov8', [[32, 40, 16, 32, 0.5]], { metadata }),
    );
    const data = Uint8Array.from({ length: 64 * 64 * 3 }, (_, i) => i * 7);
    await sharp(data, { raw: { width: 64, height: 64, channels: 3 } }).toFile(scratch('a.png'));
  });

  it('are those of draw and crop, under plain names that a later run takes again', async () => {
    const folder = scratch('out');
    detect('--crop', folder);
    const { stdout } = detect(
      ...[
        '--json',
        '--draw',
        folder,
        '--blur',
        '--line-width',
        '3',
        '--colors',
        '../up é=rgb(1, 2, 3)',
      ],
      ...['--crop', folder, '--crop-padding', '2'],
    );
    const [{ detections, drawing, crops }] = JSON.parse(stdout);
    assert.deepEqual(
      [drawing, ...crops].map((path) => basename(path)),
      ['a.png', 'a_0_-up-é.png'],
    );
    assert.equal(readdirSync(folder).length, 2);
    const style = { format: 'png', blur: true, lineWidth: 3, colors: '#010203' };
    assert.deepEqual(readFileSync(drawing), await draw(scratch('a.png'), detections, style));
    assert.deepEqual(
      [readFileSync(crops[0])],
      await crop(scratch('a.png'), detections, { format: 'png', padding: 2 }),
    );
  });

  it("cut out the masks that a model's results have", async () => {
    writeFileSync(scratch('segment.onnx'), await segment());
    const { stdout } = runCli(
      ...['detect', scratch('segment.onnx'), scratch('a.png'), '--json', '--max-detections', '1'],
      ...['--crop', scratch('cut'), '--cut-out'],
    );
    const [{ detections, crops }] = JSON.parse(stdout);
    const alpha = await sharp(crops[0]).extractChannel('alpha').raw().toBuffer();
    const count = (bytes) => bytes.filter((byte) => byte > 0).length;
    assert.ok(count(alpha) > 0);
    assert.equal(count(alpha), count(fromRle(detections[0].mask).data));
  });

  it('refuse a flag that could do nothing', () => {
    for (const [args, message] of [
      [['--blur'], /--draw must be a folder with --blur/],
      [['--crop', scratch('no'), '--cut-out'], /'segment' with --cut-out/],
      [['--draw', scratch('no'), '--colors', 'cat=red'], /a label in --colors/],
      [['--draw', scratch('no'), '--colors', 'red,blew'], /colors\.1 must be/],
    ]) {
      const { status, stderr } = detect(...args);
      assert.match(stderr, message);
      assert.equal(status, 1);
    }
    assert.ok(!readdirSync(scratch()).includes('no'));
  });
});
