const assert = require('node:assert/strict');
const { decodeModel } = require('../../dist/onnx/io/decode');
const { prepared, runOrt, Sketch } = require('../helpers/graph');
const { assertSameTensor, noise } = require('../helpers/tensors');

const pool = (g, x, ceil = 0) => g.op('MaxPool', [x], { kernel_shape: [3, 3], ceil_mode: ceil });
const clip = (g, x) => g.op('Clip', [x, g.constant('float16', 0), g.constant('float16', 2)]);

async function opsetAfter(opset, device, build) {
  const g = new Sketch(opset);
  g.output('y', 'float16', build(g, g.input('x', 'float16', [1, 2, 6, 6])));
  const { model, codes } = await prepared(g, { device });
  const feeds = { x: noise('float16', [1, 2, 6, 6]) };
  assertSameTensor((await runOrt(model, feeds)).y, (await runOrt(await g.bytes(), feeds)).y);
  const after = (await decodeModel(model)).opsets.get('');
  assert.equal(codes.includes('OPSET_FOR_CUDA'), after !== opset);
  return after;
}

describe('the opset for CUDA', () => {
  it('moves to where the provider has MaxPool and an fp16 Clip', async () => {
    assert.equal(await opsetAfter(22, 'cuda', pool), 21);
    assert.equal(await opsetAfter(11, 'cuda', clip), 12);
  });

  it('stays on the CPU, with nothing to gain, or where a node would change its meaning', async () => {
    assert.equal(await opsetAfter(22, 'cpu', pool), 22);
    assert.equal(await opsetAfter(22, 'cuda', clip), 22);
    assert.equal(await opsetAfter(22, 'cuda', (g, x) => pool(g, x, 1)), 22);
    assert.equal(
      await opsetAfter(11, 'cuda', (g, x) => g.op('Dropout', [clip(g, x)], { ratio: 0.5 })),
      11,
    );
  });
});
