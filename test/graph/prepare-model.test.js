const assert = require('node:assert/strict');
const { writeFileSync } = require('node:fs');
const { pathToFileURL } = require('node:url');
const { prepareModel } = require('../..');
const { decodeModel } = require('../../dist/onnx/io/decode');
const { scratchFolder } = require('../helpers/data');
const { runOurs, Sketch } = require('../helpers/graph');
const { numbers, tensor } = require('../helpers/tensors');

function chain() {
  const g = new Sketch();
  return g.output('y', 'float16', g.op('HardSigmoid', [g.op('Neg', [g.input('x', 'float16')])]));
}

describe('prepareModel', () => {
  const scratch = scratchFolder();

  it("takes a path, a file URL or bytes, and leaves the caller's bytes alone", async () => {
    const bytes = await chain().bytes();
    const padded = Buffer.concat([Buffer.alloc(3), bytes]);
    writeFileSync(scratch('a model.onnx'), bytes);
    const expected = await prepareModel(padded.subarray(3));
    assert.deepEqual(new Uint8Array(padded.subarray(3)), bytes);
    assert.deepEqual(await prepareModel(scratch('a model.onnx')), expected);
    assert.deepEqual(await prepareModel(pathToFileURL(scratch('a model.onnx'))), expected);
  });

  it('keeps metadata, and fields that it does not know', async () => {
    const g = chain();
    g.model.metadata = new Map([['author', 'Zoë']]);
    const unknownField = [0xfa, 0x3e, 3, 1, 2, 3];
    const { model } = await prepareModel(Uint8Array.from([...(await g.bytes()), ...unknownField]));
    assert.ok(Buffer.from(model).includes(Buffer.from(unknownField)));
    assert.equal((await decodeModel(model)).metadata.get('author'), 'Zoë');
  });

  it('puts nodes in order, and names a cycle', async () => {
    const g = chain();
    g.graph.nodes.reverse();
    const { model, changes } = await prepareModel(await g.bytes());
    assert.deepEqual(
      changes.map(({ code }) => code),
      ['SORT_NODES', 'REPLACE_KERNEL'],
    );
    assert.deepEqual(numbers((await runOurs(model, { x: tensor('float16', [-1.25]) })).y), [0.75]);
    g.graph.nodes[1].inputs = ['y'];
    await assert.rejects(prepareModel(await g.bytes()), {
      code: 'INVALID_MODEL',
      message: /cycle/,
    });
  });

  it('refuses what is not a model, with a code', async () => {
    const bytes = await chain().bytes();
    const newer = chain();
    newer.op('halfbox.HardSwish', ['x']);
    newer.model.opsets.set('halfbox', 2);
    for (const [model, options, code] of [
      [scratch('missing.onnx'), {}, 'FILE_NOT_FOUND'],
      [scratch(), {}, 'FILE_UNREADABLE'],
      [new Uint8Array(), {}, 'INVALID_MODEL'],
      [bytes.subarray(0, 30), {}, 'INVALID_MODEL'],
      [Buffer.from('<!doctype html>'), {}, 'INVALID_MODEL'],
      [await newer.bytes(), {}, 'UNSUPPORTED_MODEL'],
      [Buffer.from('\x14\0\0\0ORTM'), {}, 'UNSUPPORTED_MODEL'],
      [42, {}, 'INVALID_ARGUMENT'],
      ['https://models.invalid/a.onnx', {}, 'INVALID_ARGUMENT'],
      [bytes, { precision: 'int8' }, 'INVALID_ARGUMENT'],
      [bytes, { kernels: true }, 'INVALID_ARGUMENT'],
      [bytes, { legacyResize: 'tensorflow' }, 'INVALID_ARGUMENT'],
      [bytes, { device: 'gpu' }, 'INVALID_ARGUMENT'],
    ]) {
      await assert.rejects(prepareModel(model, options), { name: 'HalfboxError', code });
    }
  });
});
