const assert = require('node:assert/strict');
const { prepareModel } = require('../..');
const { operatorsOf, runOurs, runOrt, Sketch } = require('../helpers/graph');
const { numbers, tensor } = require('../helpers/tensors');
const { batchedNms } = require('../helpers/yolort');

function sketch(type, { opset = 11, idType = 'int64' } = {}) {
  const g = new Sketch(opset);
  const inputs = [g.input('boxes', type), g.input('scores', type), g.input('ids', idType)];
  return g.output('kept', 'int64', batchedNms(g, { type, iouThreshold: 0.45 }, ...inputs));
}

// Shifted by 75 × 641, fp16 coordinates are 32 apart, and the two small boxes collapse to points.
const feeds = (type, idType = 'int64') => ({
  boxes: tensor(
    type,
    [100, 100, 106, 106, 100, 100, 106, 107, 100, 100, 106, 106, 0, 0, 640, 640],
    [4, 4],
  ),
  scores: tensor(type, [0.9, 0.8, 0.7, 0.95]),
  ids: tensor(idType, [75, 75, 2, 0]),
});
const KEPT = [3, 0, 2];

describe('the class-offset trick', () => {
  it('is right on ONNX Runtime in fp32', async () => {
    assert.deepEqual(
      numbers((await runOrt(await sketch('float32').bytes(), feeds('float32'))).kept),
      KEPT,
    );
  });

  for (const type of ['float32', 'float16']) {
    for (const options of [{}, { opset: 17, idType: 'int32' }]) {
      it(`becomes NMS by class id in ${type}, with ${JSON.stringify(options)}`, async () => {
        const { model, changes } = await prepareModel(await sketch(type, options).bytes());
        assert.deepEqual(
          changes.map(({ code }) => code),
          [...(type === 'float16' ? ['REPAIR_TYPES'] : []), 'NMS_BY_CLASS_ID'],
        );
        assert.ok(!(await operatorsOf(model)).includes('ReduceMax'));
        assert.deepEqual(numbers((await runOurs(model, feeds(type, options.idType))).kept), KEPT);
      });
    }
  }

  it("is computed in fp32 under kernels: 'none', which ONNX Runtime then loads and gets right", async () => {
    const original = await sketch('float16').bytes();
    await assert.rejects(runOrt(original, feeds('float16')), /invalid model/);
    const { model } = await prepareModel(original, { kernels: 'none' });
    assert.deepEqual(numbers((await runOrt(model, feeds('float16'))).kept), KEPT);
  });

  it('is left alone when the shift is something else', async () => {
    const g = sketch('float32');
    const branch = g.graph.nodes.at(-1).attributes.get('else_branch').value;
    branch.nodes.find(({ op }) => op === 'ReduceMax').op = 'ReduceMin';
    const { model, changes } = await prepareModel(await g.bytes());
    assert.deepEqual(
      changes.map(({ code }) => code),
      ['REPLACE_KERNEL'],
    );
    const [before, after] = [
      runOrt(await g.bytes(), feeds('float32')),
      runOurs(model, feeds('float32')),
    ];
    assert.deepEqual(numbers((await after).kept), numbers((await before).kept));
  });
});
