const assert = require('node:assert/strict');
const fc = require('fast-check');
const sharp = require('sharp');
const { TASKS } = require('../../dist/tasks/table');
const { layTiles } = require('../../dist/geometry/tiles');
const { merge } = require('../../dist/serve/merge-tiles');
const { BLOB_OPTIONS, blobModel, withBlobs } = require('../helpers/blobs');
const { edges } = require('../helpers/boxes');
const { withDetector } = require('../helpers/detect');
const { assertFindsCodes, SAMPLE_MODEL, SAMPLE_IMAGE } = require('../helpers/sample');

describe('tiles', () => {
  it('cover an image from edge to edge, and overlap by at least what was asked', () => {
    const options = fc.record({
      size: fc.integer({ min: 16, max: 900 }),
      overlap: fc.double({ min: 0, max: 0.9, noNaN: true }),
    });
    fc.assert(
      fc.property(fc.integer({ min: 1, max: 9000 }), options, (width, { size, overlap }) => {
        const tiles = layTiles({ width, height: 9 }, {}, { size, overlap });
        assert.deepEqual([tiles[0].x1, tiles.at(-1).x2], [0, width]);
        tiles.forEach(({ x1, x2 }, i) => {
          assert.equal(x2 - x1, Math.min(size, width));
          assert.ok(i === 0 || tiles[i - 1].x2 - x1 >= size * overlap - 1e-9);
        });
      }),
    );
  });

  it('give an object once and whole, wherever the seams cut it', () =>
    withDetector(blobModel({ batch: 2 }), BLOB_OPTIONS, async (detector) => {
      for (const tile of [true, { overlap: 0 }, { size: 64, overlap: 0.5 }]) {
        for (const blob of [
          [10, 10, 20, 20],
          [55, 50, 72, 75],
          [40, 70, 150, 90],
          [30, 30, 170, 160],
          [180, 185, 192, 192],
        ]) {
          const { detections } = await detector.detect(withBlobs(192, 192, blob), { tile });
          assert.deepEqual(detections.map(edges), [blob]);
        }
      }
    }));

  it('apply a default limit to each tile, and a given one to the image', async () => {
    const family = { ...BLOB_OPTIONS.family, defaults: { maxDetections: 1 } };
    await withDetector(blobModel(), { family, tile: true }, async (detector) => {
      const image = withBlobs(
        640,
        64,
        [5, 5, 15, 15, 200],
        [300, 5, 310, 15],
        [620, 5, 630, 15, 100],
      );
      const lefts = async (options) =>
        (await detector.detect(image, options)).detections.map(({ box }) => box.x1);
      assert.deepEqual(await lefts(), [300, 5, 620]);
      assert.deepEqual(await lefts({ maxDetections: 2 }), [300, 5]);
      assert.deepEqual(await lefts({ scoreThreshold: 0.5 }), [300, 5]);
    });
  });

  it('give the best of the whole result under a limit, though each tile holds several objects', () =>
    withDetector(SAMPLE_MODEL, { tile: { size: 600 } }, async (detector) => {
      const found = async (maxDetections) =>
        (await detector.detect(SAMPLE_IMAGE, { maxDetections })).detections;
      const all = await found(Infinity);
      assert.ok(all.length >= 3);
      for (const limit of [0, 1, 2]) assert.deepEqual(await found(limit), all.slice(0, limit));
    }));

  it('stop merging when the call is aborted', async () => {
    const region = { x1: 0, y1: 0, x2: 1e6, y2: 9 };
    const detections = Array.from({ length: 1e5 }, (_, i) => ({
      classId: 0,
      score: 0.5,
      box: { x1: 10 * i, y1: 0, x2: 10 * i + 9, y2: 9 },
    }));
    const controller = new AbortController();
    setImmediate(() => controller.abort());
    const options = { scoreThreshold: 0, task: TASKS.detect, signal: controller.signal };
    await assert.rejects(merge([{ region, detections }], { region, detections: [] }, options), {
      code: 'ABORTED',
    });
  });

  it('find in a large JPEG what the whole image is too small to show', () =>
    withDetector(SAMPLE_MODEL, {}, async (detector) => {
      const large = await sharp(SAMPLE_IMAGE)
        .extend({ right: 4400, bottom: 2600, background: 'grey' })
        .jpeg()
        .toBuffer();
      assert.equal((await detector.detect(large)).detections.length < 3, true);
      assertFindsCodes((await detector.detect(large, { tile: { size: 800 } })).detections);
    }));

  it('change nothing for an image that one tile holds, and refuse bad settings', () =>
    withDetector(SAMPLE_MODEL, {}, async (detector) => {
      const found = async (tile) => (await detector.detect(SAMPLE_IMAGE, { tile })).detections;
      assert.deepEqual(await found({ size: 800 }), await found(false));
      for (const tile of [640, null, { size: 0 }, { overlap: 20 }, { size: 16, overlap: 0.9 }]) {
        await assert.rejects(found(tile), { code: 'INVALID_ARGUMENT', message: /tile/ });
      }
    }));

  it('vote, and keep apart what one tile tells apart', async () => {
    const box = (x1, x2) => ({ x1, y1: 0, x2, y2: 50 });
    const view = (region, ...seen) => ({
      region,
      detections: seen.map(([x1, x2, score]) => ({
        label: '0',
        classId: 0,
        score,
        box: box(x1, x2),
      })),
    });
    const tiles = [
      view(box(0, 100), [10, 30, 0.9], [16, 36, 0.7], [64, 70, 0.3], [80, 90, 0.7]),
      view(box(60, 160), [80, 90, 0.1]),
    ];
    const options = {
      scoreThreshold: 0.25,
      iouThreshold: 0.6,
      classAgnostic: false,
      wholeScale: 0.1,
      task: TASKS.detect,
    };
    assert.deepEqual(
      (await merge(tiles, view(box(0, 160), [120, 130, 0.9]), options)).map(
        ({ box: { x1 }, score }) => [x1, Number(score.toFixed(9))],
      ),
      [
        [10, 0.9],
        [16, 0.7],
        [80, 0.5],
      ],
    );
  });
});
