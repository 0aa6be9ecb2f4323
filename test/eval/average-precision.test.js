const assert = require('node:assert/strict');
const { seededRandom } = require('../../dist/base/random');
const { inSlices, orderByScore, STEPS } = require('../../dist/eval/in-slices');
const { scratchFolder } = require('../helpers/data');
const { randomCoco, scoreResults } = require('../helpers/random-coco');
const { randomKeypoints, randomMasks } = require('../helpers/random-shapes');

/** By seed, from test/reference/coco_scores.py. */
const PYCOCOTOOLS = {
  1: [0.13817508348, 0.23473186021, 0.13882838165, 0.05585018473, 0.30373721479, 0.47450275522],
  2: [0.13897410092, 0.25335447547, 0.12701842375, 0.06452648398, 0.2712336036, 0.50175752799],
};
const OF_SHAPES = [
  [
    randomMasks,
    [0.34457747899, 0.57655265527, 0.32732967402, 0.33883446037, 0.31121449072, 0.64372937294],
  ],
  [randomKeypoints, [0.2896039604, 0.52619636964, 0.27979137199, 0.07286357022, 0.71848184818]],
];

describe('average precision', () => {
  const scratch = scratchFolder();

  it("is pycocotools', with crowds, ties, sizes on the edges and over 100 boxes", async () => {
    for (const [seed, expected] of Object.entries(PYCOCOTOOLS)) {
      const figures = await scoreResults(scratch('truth.json'), randomCoco(Number(seed)));
      expected.forEach((figure, i) => assert.ok(Math.abs(figures[i] - figure) < 1e-9));
    }
  });

  it("is pycocotools' for masks in every form, and for keypoints", async () => {
    for (const [generate, expected] of OF_SHAPES) {
      const figures = await scoreResults(scratch('truth.json'), generate(1));
      expected.forEach((figure, i) => assert.ok(Math.abs(figures[i] - figure) < 1e-9));
    }
  });

  it('orders many scores as a stable sort does, with pauses that an abort can end', async () => {
    const random = seededRandom(1);
    const scores = Array.from({ length: 5 * STEPS + 3 }, () => Math.floor(random() * 50) / 50);
    const expected = [...scores.keys()].sort((a, b) => scores[b] - scores[a]);
    assert.deepEqual([...(await inSlices(orderByScore(scores)))], expected);

    const controller = new AbortController();
    setImmediate(() => controller.abort());
    function* endless() {
      for (;;) yield* orderByScore(scores);
    }
    await assert.rejects(inSlices(endless(), controller.signal), { code: 'ABORTED' });
  });
});
