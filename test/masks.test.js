// test/slow/results.js compares these with pycocotools and OpenCV.
const assert = require('node:assert/strict');
const fc = require('fast-check');
const { fromRle, toPolygons, toRle } = require('..');
const { joinPolygons } = require('../dist/geometry/polygons');
const { compressRuns, expandCounts } = require('../dist/geometry/rle');
const { covers, maskOf, noisyMasks, sketchedMask } = require('./helpers/masks');

const REFUSED = { code: 'INVALID_ARGUMENT' };

const plane = ({ width, height }, valueAt) => maskOf(0, 0, width, height, valueAt).data;
const planeOf = (mask, image) => plane(image, (x, y) => covers(mask, x, y));

/** How often a polygon goes clockwise round a pixel's centre. */
function windings(polygon, x, y) {
  return polygon.reduce((sum, from, i) => {
    const to = polygon[(i + 1) % polygon.length];
    if (from.y > y === to.y > y) return sum;
    const crossing = from.x + ((y + 0.5 - from.y) * (to.x - from.x)) / (to.y - from.y);
    return crossing > x + 0.5001 ? sum + Math.sign(to.y - from.y) : sum;
  }, 0);
}

describe('toRle and fromRle', () => {
  it('count down the columns of the whole image', () => {
    const mask = sketchedMask(1, 0, '.#', '##', '#.');
    assert.deepEqual(toRle(mask, { width: 4, height: 3 }), { size: [3, 4], counts: '444' });
    assert.equal(toRle(sketchedMask(0, 0, '##'), { width: 2, height: 1 }).counts, '02');
    assert.equal(toRle(maskOf(9, 9, 0, 0), { width: 5, height: 4 }).counts, 'd0');
  });

  it('undo each other, whatever byte stands for the object', () => {
    fc.assert(
      fc.property(noisyMasks, ({ mask, image }) => {
        const rle = toRle(mask, image);
        assert.deepEqual(planeOf(fromRle(rle), image), planeOf(mask, image));
        const data = mask.data.map((byte, i) => byte * (1 + (i % 255)));
        assert.deepEqual(toRle({ ...mask, data }, image), rle);
      }),
    );
  });

  it('keep runs and differences past 31 bits', () => {
    const [image, runs] = [{ width: 65535, height: 65535 }, [1, 2 ** 31 + 5, 7, 1]];
    runs.push(65535 ** 2 - runs.reduce((sum, run) => sum + run));
    assert.deepEqual(expandCounts(compressRuns(runs), image), runs);
  });

  it('give the smallest window back', () => {
    const rle = toRle(sketchedMask(2, 3, '...', '.##'), { width: 9, height: 9 });
    assert.deepEqual(fromRle(rle), sketchedMask(3, 4, '##'));
  });

  it('refuse what does not fit', () => {
    const [mask, image] = [sketchedMask(1, 1, '##'), { width: 3, height: 2 }];
    assert.throws(() => toRle(mask, { width: 2, height: 3 }), /inside the image of 2 × 3/);
    assert.throws(() => toRle(mask, { width: 2 ** 16, height: 2 ** 16 }), REFUSED);
    for (const change of [{ x: 0.5 }, { width: 1 }, { data: [1, 1] }, { height: -1 }]) {
      assert.throws(() => toRle({ ...mask, ...change }, image), REFUSED);
      assert.throws(() => toPolygons({ ...mask, ...change }), REFUSED);
    }
    for (const counts of ['', '5', '7', '7O', 'V', '6 ', 'VPPPPPPP0', [6]])
      assert.throws(() => fromRle({ size: [2, 3], counts }), REFUSED);
    assert.throws(() => fromRle({ size: [2 ** 20, 2 ** 20], counts: '0' }), /rle\.size/);
  });
});

describe('toPolygons', () => {
  const pairs = (polygons) =>
    polygons.map((polygon) => polygon.map(({ x, y }) => `${x},${y}`).join(' '));

  it("gives the corners of each part, clockwise and in the image's pixels", () => {
    assert.deepEqual(pairs(toPolygons(sketchedMask(10, 20, '##..', '##.#'))), [
      '10,20 12,20 12,22 10,22',
      '13,21 14,21 14,22 13,22',
    ]);
    assert.deepEqual(toPolygons(sketchedMask(0, 0, '..')), []);
    assert.deepEqual(toPolygons(maskOf(0, 0, 0, 0)), []);
  });

  it('keeps a hole, and parts that touch at a corner, in one polygon', () => {
    assert.deepEqual(pairs(toPolygons(sketchedMask(0, 0, '###', '#.#', '###'))), [
      '0,0 1,0 1,2 2,2 2,1 1,1 1,0 3,0 3,3 0,3',
    ]);
    assert.equal(toPolygons(sketchedMask(0, 0, '#.', '.#')).length, 1);
  });

  it('goes once round each pixel of the object and round no other, even when joined', () => {
    fc.assert(
      fc.property(noisyMasks, ({ mask, image }) => {
        const polygons = toPolygons(mask);
        const total = (x, y) =>
          polygons.reduce((sum, each) => sum + Math.abs(windings(each, x, y)), 0);
        assert.deepEqual(plane(image, total), planeOf(mask, image));
        const joined = joinPolygons(polygons);
        assert.deepEqual(
          plane(image, (x, y) => windings(joined, x, y)),
          planeOf(mask, image),
        );
      }),
      { numRuns: 300 },
    );
  });

  it('refuses noise whose outline would fill the memory', () => {
    const data = Buffer.alloc(3001 * 3000, Uint8Array.of(0, 1));
    assert.throws(() => toPolygons({ x: 0, y: 0, width: 3001, height: 3000, data }), {
      code: 'IMAGE_TOO_LARGE',
    });
  });
});
