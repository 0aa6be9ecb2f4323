const assert = require('node:assert/strict');
const sharp = require('sharp');
const { draw } = require('..');
const { paint } = require('../dist/image/paint/paint');
const { covers, detectionOf, maskOf, ovalMask } = require('./helpers/masks');

const SIDE = 120;
const [BLACK, RED, BLUE] = [
  [0, 0, 0],
  [255, 0, 0],
  [0, 0, 255],
];
const grey = (valueAt, side = SIDE) => maskOf(0, 0, side, side, valueAt);
const black = (side) => grey(() => 0, side);

async function drawn(image, detections, options) {
  const file = await draw(image, detections, { format: 'png', captions: false, ...options });
  const { data, info } = await sharp(file).raw().toBuffer({ resolveWithObject: true });
  const at = (x, y) => [...data.subarray((y * info.width + x) * 3).subarray(0, 3)];
  return {
    ...info,
    data,
    at,
    where: (test) => grey((x, y) => test(at(x, y), x, y), info.width).data,
  };
}

describe("draw's masks, keypoints and rotated boxes", () => {
  it('tints exactly the part of a mask that is in the image', async () => {
    for (const mask of [ovalMask(20, 30, 61, 45), ovalMask(-30, 90, 170, 60)]) {
      const options = { colors: 'red', lineWidth: 0 };
      const { where } = await drawn(
        grey(() => 100),
        [detectionOf([0, 0, 9, 9], { mask })],
        options,
      );
      assert.deepEqual(
        where(([red]) => red),
        grey((x, y) => (covers(mask, x, y) ? 170 : 100)).data,
      );
    }
  });

  it('enlarges a mask with an image that is too small for its caption', async () => {
    const detection = detectionOf([0, 0, 16, 16], { mask: maskOf(8, 8, 4, 4, () => 1) });
    const { at, width } = await drawn(black(16), [detection], { captions: true, colors: 'red' });
    const [start, end] = [width / 2, 0.75 * width];
    assert.deepEqual(
      [start - 1, start, end - 1, end].map((i) => at(i, i)[0] > 0),
      [false, true, true, false],
    );
  });

  it('turns a rotated box clockwise, and leaves out the upright one', async () => {
    const rotated = { cx: 60, cy: 60, width: 100, height: 20, angle: Math.atan2(3, 4) };
    const options = { colors: 'red', lineWidth: 3 };
    const { at } = await drawn(black(), [detectionOf([14, 22, 106, 98], { rotated })], options);
    assert.deepEqual(
      [at(100, 90), at(20, 30), at(100, 30), at(60, 60), at(14, 90)],
      [RED, RED, BLACK, BLACK, BLACK],
    );
  });

  it('joins 17 keypoints as COCO does, and others as told, but not those with low scores', async () => {
    const keypoints = Array.from({ length: 17 }, () => ({ x: 100, y: 100, score: 0.3 }));
    Object.assign(keypoints, {
      5: { x: 20, y: 20, score: 0.9 },
      6: { x: 100, y: 20 },
      7: { x: 20, y: 100 },
    });
    const shown = async (options) => {
      const person = detectionOf([0, 0, SIDE, SIDE], { keypoints });
      const { at } = await drawn(black(), [person], { lineWidth: 2, ...options });
      return [at(60, 20), at(20, 60), at(60, 59), at(100, 100)].map(([red]) => Number(red > 0));
    };
    assert.deepEqual(await shown(), [1, 1, 0, 0]);
    assert.deepEqual(await shown({ skeleton: [[6, 7]] }), [0, 0, 1, 0]);
    assert.deepEqual(await shown({ skeleton: [], keypointThreshold: 0.2 }), [0, 0, 0, 1]);
    await assert.rejects(shown({ skeleton: [[0, 17]] }), /skeleton\.0 must be .* below 17/);
  });

  it('paints only the part of a vast shape that is in the image', async () => {
    const rotated = { cx: 0, cy: 0, width: 1e9, height: 100, angle: 0 };
    const detections = [detectionOf([-1e9, -1e9, 1e9, 80]), detectionOf([0, 0, 1, 1], { rotated })];
    const { at } = await drawn(black(), detections, { colors: 'red', lineWidth: 2, blur: true });
    assert.deepEqual([at(60, 50), at(60, 65), at(60, 80)], [RED, BLACK, RED]);
  });
});

describe("draw's options", () => {
  const pair = [
    detectionOf([10, 10, 50, 50]),
    detectionOf([70, 10, 110, 50], { label: 'constructor', classId: 3 }),
  ];

  it('take colours for all, by class or by label', async () => {
    const used = async (colors) => {
      const { at } = await drawn(black(), pair, { colors });
      return [at(10, 30), at(70, 30)];
    };
    assert.deepEqual(await used('#00f'), [BLUE, BLUE]);
    assert.deepEqual(await used(['rgb(255, 0, 0)', 'blue']), [RED, BLUE]);
    assert.deepEqual(await used({ thing: 'blue' }), [BLUE, (await used())[1]]);
  });

  it('set the width of lines, and leave captions out', async () => {
    const { where } = await drawn(black(), [pair[0]], { colors: 'red', lineWidth: 6 });
    const ring = (x, y) => Math.abs(Math.max(Math.abs(x - 29.5), Math.abs(y - 29.5)) - 20) < 3;
    assert.deepEqual(
      where(([red]) => red === 255),
      grey(ring).data,
    );
  });

  it('write any label as text, in black on a light colour', async () => {
    const label = '</text></svg><rect width="999" height="999"/>&';
    const detection = detectionOf([0, 100, 400, 400], { label });
    const options = { colors: 'white', captions: true, lineWidth: 0 };
    const { at } = await drawn(
      grey(() => 200, 400),
      [detection],
      options,
    );
    const row = (y) => Array.from({ length: 300 }, (_, x) => at(x, y)[0]);
    assert.deepEqual([Math.min(...row(99)), Math.min(...row(101))], [255, 200]);
    const plate = Array.from({ length: 15 }, (_, y) => row(85 + y)).flat();
    assert.ok(plate.filter((value) => value < 128).length < plate.length / 3);
    assert.ok(plate.some((value) => value < 128));
  });

  it('are refused when they are wrong, as are wrong detections', async () => {
    const wrongOptions = [
      ...['"/><x', 'transparent', [], [7], { thing: 'reed' }, new Map(), 5].map((colors) => ({
        colors,
      })),
      { lineWidth: -1 },
      { blur: 'yes' },
      { skeleton: [[0, 1, 2]] },
    ];
    for (const options of wrongOptions)
      await assert.rejects(draw(black(), pair, options), { code: 'INVALID_ARGUMENT' });
    for (const [extras, message] of [
      [{ mask: { ...ovalMask(0, 0, 4, 4), width: 5 } }, /detections\.1\.mask\.data/],
      [{ keypoints: [{ x: NaN, y: 0 }] }, /detections\.1\.keypoints\.0\.x/],
      [{ rotated: { cx: 0, cy: 0, width: 1, height: 1 } }, /detections\.1\.rotated\.angle/],
    ]) {
      const detections = [pair[0], { ...pair[1], ...extras }];
      await assert.rejects(draw(black(), detections), { code: 'INVALID_ARGUMENT', message });
    }
  });
});

describe("draw's blur", () => {
  const checks = (size, side) =>
    grey((x, y) => 255 * ((Math.floor(x / size) + Math.floor(y / size)) % 2), side);
  const isBlurred = ([red]) => red !== 0 && red !== 255;
  const blurred = (extras) =>
    drawn(checks(1), [detectionOf([10.5, 20.5, 99.5, 79.5], extras)], {
      blur: true,
      captions: undefined,
    });

  it('hides every pixel that a box touches, and draws nothing else', async () => {
    const expected = grey((x, y) => x >= 10 && x < 100 && y >= 20 && y < 80).data;
    for (const extras of [
      {},
      { keypoints: [{ x: 110, y: 110 }] },
      { mask: maskOf(0, 0, 3, 3, () => 0) },
    ])
      assert.deepEqual((await blurred(extras)).where(isBlurred), expected);
  });

  it('follows a mask and a rotated box', async () => {
    const mask = ovalMask(10, 20, 90, 60);
    assert.deepEqual(
      (await blurred({ mask })).where(isBlurred),
      grey((x, y) => covers(mask, x, y)).data,
    );
    const rotated = { cx: 60, cy: 60, width: 100, height: 20, angle: Math.atan2(3, 4) };
    const outside = (x, y) =>
      Math.max(Math.abs(0.8 * x + 0.6 * y) - 50, Math.abs(0.8 * y - 0.6 * x) - 10);
    const wrong = (await blurred({ rotated })).where((pixel, x, y) =>
      isBlurred(pixel) ? outside(x - 59.5, y - 59.5) > 0.71 : outside(x - 59.5, y - 59.5) < 0.3,
    );
    assert.ok(!wrong.includes(1));
  });

  it('gives the same pixels for a pattern an eighth of the region wide and for another, at any size', async () => {
    for (const side of [32, 640]) {
      const [coarse, fine] = await Promise.all(
        [side / 8, 1].map((size) =>
          drawn(checks(size, side), [detectionOf([0, 0, side, side])], { blur: true }),
        ),
      );
      assert.ok(coarse.data.equals(fine.data));
    }
  });
});

describe('painting on raw pixels', () => {
  it('sets more different labels than one SVG has room for', async () => {
    const canvas = { data: new Uint8Array(3 * 40 * 40), width: 40, height: 40 };
    const captions = Array.from({ length: 700 }, (_, i) => ({
      text: `${i}x`,
      left: 0,
      top: 0,
      fontSize: 36,
      colour: BLUE,
    }));
    await paint(canvas, { shapes: [], captions });
    assert.ok(canvas.data.some((value, i) => i % 3 === 0 && value === 255));
  });

  it('gives the same caption from kept letters as from new ones, whatever was set with them', async () => {
    const captionOf = (text, top) => ({ text, left: -3, top, fontSize: 19, colour: BLUE });
    const painted = async (...captions) => {
      const canvas = { data: new Uint8Array(3 * SIDE * 20), width: SIDE, height: 20 };
      await paint(canvas, { shapes: [], captions });
      return canvas.data;
    };
    const first = await painted(captionOf('a longer one 0.12', 99), captionOf('gull 0.75', -2));
    assert.deepEqual(await painted(captionOf('gull 0.75', -2)), first);
    assert.deepEqual([...first.subarray(0, 3)], BLUE);
  });
});
