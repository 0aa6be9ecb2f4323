const assert = require('node:assert/strict');
const { infoOf } = require('../helpers/detect');
const { ourSession, Sketch } = require('../helpers/graph');

const ROWS = { family: { head: { layout: 'rows' } } };

function modelOf(type, weight, bias) {
  const g = new Sketch();
  const weights = g.constant(type, Array(18).fill(1).with(17, weight), [6, 3, 1, 1]);
  const biases = g.constant(type, Array(6).fill(0).with(5, bias));
  const features = g.op('Conv', [g.input('x', type, [1, 3, 1, 1]), weights, biases]);
  return g.output('y', type, g.op('Reshape', [features, g.int64([1, 1, 6])]), [1, 1, 6]).bytes();
}

describe("a detector's weights", () => {
  for (const type of ['float32', 'float16']) {
    it(`are refused with NaN or infinity in ${type}`, async () => {
      for (const [weight, bias] of [
        [NaN, 0],
        [-Infinity, 0],
        [1, NaN],
      ]) {
        await assert.rejects(infoOf(modelOf(type, weight, bias), ROWS), {
          code: 'INVALID_MODEL',
          message: /NaN or infinity/,
        });
      }
    });

    it(`may turn a class off by its bias, in ${type}`, async () =>
      assert.equal((await infoOf(modelOf(type, 65504, -Infinity), ROWS)).labels.length, 2));
  }

  it('are left to the caller in a session', async () => {
    const session = await ourSession(await modelOf('float32', NaN, 0));
    assert.deepEqual(session.outputNames, ['y']);
    await session.release();
  });
});
