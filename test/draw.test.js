const assert = require('node:assert/strict');
const sharp = require('sharp');
const { draw } = require('..');

const detection = (x1, y1, x2, y2, label = 'person') => ({
  label,
  classId: 0,
  score: 0.5,
  box: { x1, y1, x2, y2 },
});
const black = (width, height) => ({ data: new Uint8Array(width * height), width, height });

async function drawn(image, detections) {
  const { data, info } = await sharp(await draw(image, detections, { format: 'png' }))
    .raw()
    .toBuffer({ resolveWithObject: true });
  return { ...info, at: (x, y) => [...data.subarray((y * info.width + x) * 3).subarray(0, 3)] };
}

describe('draw', () => {
  it("keeps a raw frame's colours, whatever its order, alpha and stride, and leaves the frame alone", async () => {
    const data = Uint8Array.of(1, 2, 3, 0, 9, 4, 5, 6, 0);
    const { at } = await drawn(
      { data, width: 1, height: 2, channels: 4, stride: 5, order: 'bgr' },
      [],
    );
    assert.deepEqual([at(0, 0), at(0, 1), data.length], [[3, 2, 1], [6, 5, 4], 9]);
  });

  it('draws on the upright image, as a JPEG by default', async () => {
    const turned = await sharp({
      create: { width: 600, height: 400, channels: 3, background: 'black' },
    })
      .withMetadata({ orientation: 6 })
      .jpeg()
      .toBuffer();
    const {
      format,
      width,
      height,
      orientation = 1,
    } = await sharp(await draw(turned, [detection(9, 9, 99, 99)])).metadata();
    assert.deepEqual([format, width, height, orientation], ['jpeg', 400, 600, 1]);
  });

  it('gives a caption a height that can be read at any size, inside the image', async () => {
    for (const [side, least] of [
      [16, 16],
      [500, 16],
      [4000, 100],
    ]) {
      const { at, width } = await drawn(black(side, side), [detection(0, 0, side, side)]);
      const isCaption = (y) => at(Math.round(least * 3), y)[0] > 0;
      assert.ok(Array.from({ length: least }, (_, y) => y).every(isCaption), `at ${side}`);
      assert.deepEqual(at(width / 2, width / 2), [0, 0, 0]);
      assert.equal(width === side, side > 16);
    }
  });

  it("refuses a side that is too long for the drawing's format", async () => {
    for (const [format, side] of [
      ['jpeg', 65500],
      ['webp', 16383],
      ['png', 2 ** 20],
    ]) {
      await assert.rejects(draw(black(1, side + 1), [], { format }), {
        code: 'IMAGE_TOO_LARGE',
        message: new RegExp(`at most ${side}`),
      });
    }
    assert.equal((await drawn(black(30000, 1), [])).width, 30000);
  });

  it('takes labels as text, and nothing but numbers as numbers', async () => {
    const label = '</text><rect width="500" height="500" fill="red"/>';
    assert.deepEqual(
      (await drawn(black(500, 500), [detection(0, 0, 9, 9, label)])).at(250, 250),
      [0, 0, 0],
    );
    for (const args of [
      [[detection('"/>', 0, 9, 9)]],
      [[detection(NaN, 0, 9, 9)]],
      [{}],
      [[], { format: 'gif' }],
    ]) {
      await assert.rejects(draw(black(9, 9), ...args), { code: 'INVALID_ARGUMENT' });
    }
    await assert.rejects(draw('gone.jpg', []), { code: 'FILE_NOT_FOUND' });
  });
});
