const assert = require('node:assert/strict');
const { seededRandom } = require('../../dist/base/random');
const { inSlices, orderByScore, STEPS } = require('../../dist/eval/in-slices');
const { scratchFolder } = require('../helpers/data');
const { randomCoco, scoreResults } = require('../helpers/random-coco');

/** By seed, from test/reference/coco_scores.py. */
const PYCOCOTOOLS = {
  1: [0.13817508348, 0.23473186021, 0.13882838165, 0.05585018473, 0.30373721479, 0.47450275522],
  2: [0.13897410092, 0.25335447547, 0.12701842375, 0.06452648398, 0.2712336036, 0.50175752799],
};

describe('average precision', () => {
  const scratch = scratchFolder();

  it("is pycocotools', with crowds, ties, sizes on the edges and over 100 boxes", async () => {
    for (const [seed, expected] of Object.entries(PYCOCOTOOLS)) {
      const figures = await scoreResults(scratch('truth.json'), randomCoco(Number(seed)));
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
