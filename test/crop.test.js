const assert = require('node:assert/strict');
const sharp = require('sharp');
const { crop } = require('..');
const { detectionOf, maskOf, sketchedMask } = require('./helpers/masks');

/** A pixel's value is its row and its column, from 11 to 68. */
const IMAGE = maskOf(0, 0, 8, 6, (x, y) => 10 * (y + 1) + x + 1);

const rowsOf = ({ data, width, height, channels }, channel = 0) =>
  Array.from({ length: height }, (_, y) =>
    Array.from({ length: width }, (_, x) => data[(y * width + x) * channels + channel]).join(' '),
  );

const cropped = async (box, extras, options) =>
  (await crop(IMAGE, [detectionOf(box, extras)], options))[0];

describe('crop', () => {
  it('gives the pixels that each box touches, and their place', async () => {
    const crops = await crop(IMAGE, [detectionOf([1.6, 1, 3.2, 3]), detectionOf([8, 6, 8, 6])]);
    assert.deepEqual(
      crops.map((each) => [each.x, each.y, each.channels, ...rowsOf(each)]),
      [
        [1, 1, 3, '22 23 24', '32 33 34'],
        [7, 5, 3, '68'],
      ],
    );
    assert.deepEqual(await crop(IMAGE, []), []);
  });

  it("pads up to the image's edge", async () => {
    assert.deepEqual(rowsOf(await cropped([0, 1, 1, 2], {}, { padding: 1 })), [
      '11 12',
      '21 22',
      '31 32',
    ]);
  });

  it('straightens a rotated box, with black outside the image', async () => {
    const turned = async (rotated) => rowsOf(await cropped([0, 0, 1, 1], { rotated }));
    assert.deepEqual(await turned({ cx: 3, cy: 2.5, width: 3, height: 2, angle: Math.PI / 2 }), [
      '24 34 44',
      '23 33 43',
    ]);
    assert.deepEqual(await turned({ cx: 7.5, cy: 1, width: 3, height: 1, angle: 0 }), ['22 23 0']);
  });

  it('cuts a mask out only when asked', async () => {
    const extras = { mask: sketchedMask(0, 1, '##.', '.##') };
    assert.deepEqual(rowsOf(await cropped([1, 1, 3, 3], extras)), ['22 23', '32 33']);
    const cutOut = await cropped([1, 1, 3, 3], extras, { cutOut: true });
    assert.deepEqual(
      [rowsOf(cutOut), rowsOf(cutOut, 3)],
      [
        ['22 0', '32 33'],
        ['255 0', '255 255'],
      ],
    );
    const file = await cropped([1, 1, 3, 3], extras, { cutOut: true, format: 'png' });
    assert.deepEqual([...(await sharp(file).raw().toBuffer())], [...cutOut.data]);
  });

  it('takes a file upright', async () => {
    const raw = { width: 8, height: 6, channels: 1 };
    const file = await sharp(IMAGE.data, { raw }).withMetadata({ orientation: 6 }).png().toBuffer();
    const [corner] = await crop(file, [detectionOf([0, 0, 2, 1])]);
    assert.deepEqual(rowsOf(corner), ['61 51']);
  });

  it('refuses a box outside the image, a missing mask, and crops without bounds', async () => {
    const code = 'INVALID_ARGUMENT';
    await assert.rejects(cropped([9, 0, 12, 3]), { code, message: /detections\.0\.box/ });
    await assert.rejects(cropped([0, 0, 2, 2], {}, { cutOut: true }), { code, message: /mask/ });
    await assert.rejects(cropped([0, 0, 2, 2], {}, { padding: -1 }), { code });
    const rotated = { cx: 0, cy: 0, width: 1e6, height: 1e6, angle: 1 };
    await assert.rejects(cropped([0, 0, 2, 2], { rotated }), { code: 'IMAGE_TOO_LARGE' });
  });
});
