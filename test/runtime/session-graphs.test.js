// A session's private operators: where they run, and where they must not show.
const assert = require('node:assert/strict');
const { readFileSync, rmSync, writeFileSync } = require('node:fs');
const { getInstructionSet, prepareModel } = require('../..');
const { cpu } = require('../../dist/runtime/providers/cpu');
const { Session } = require('../../dist/runtime/session');
const { toSessionSetup } = require('../../dist/runtime/settings');
const { toFeed } = require('../../dist/runtime/tensors');
const { scratchFolder } = require('../helpers/data');
const { operatorsOf, ourSession, runOrt, runOurs, Sketch } = require('../helpers/graph');
const { runCli, runScript } = require('../helpers/process');
const { assertSameTensor, noise, numbers, tensor } = require('../helpers/tensors');

const PRIVATE_CHANGES = ['FUSE_DISTRIBUTIONS', 'FUSE_SIGMOID_ROWS', 'BLOCK_CONVOLUTIONS'];

/** Has work for each of the private passes, and returns a value from the middle too. */
function detector() {
  const g = new Sketch();
  const weights = (...dims) =>
    g.constant('float32', numbers(noise('float32', dims, g.names.next, [-0.2, 0.2])), dims);
  const conv = (x, inputs) => {
    const sum = g.op('Conv', [x, weights(16, inputs, 3, 3)], { pads: [1, 1, 1, 1] });
    return g.op('Mul', [sum, g.op('Sigmoid', [sum])]);
  };
  const middle = conv(conv(g.input('x', 'float32', [undefined, 3, undefined, undefined]), 3), 16);
  const last = conv(middle, 16);
  const mean = g.op('Conv', [g.op('Softmax', [last], { axis: 1 }), weights(1, 16, 1, 1)]);
  const turned = g.op('Transpose', [g.withAxes('Unsqueeze', last, [1])], { perm: [0, 1, 3, 4, 2] });
  const rows = g.slice(g.op('Sigmoid', [turned]), 2, 9, 4);
  return g
    .output('middle', 'float32', middle)
    .output('mean', 'float32', mean)
    .output('rows', 'float32', rows)
    .bytes();
}

const image = (dims = [1, 3, 56, 56]) => noise('float32', dims, 1, [0, 1]);
const codesOf = ({ changes }) => changes.map(({ code }) => code);

function withValue(value, at) {
  const x = image();
  x.data[at < 0 ? x.data.length + at : at] = value;
  return x;
}

describe("a session's graph", () => {
  const scratch = scratchFolder();
  let bytes;

  async function assertAgrees(running, x) {
    const [actual, expected] = await Promise.all([running, runOrt(bytes, { x })]);
    assert.deepEqual(Object.keys(actual), Object.keys(expected));
    for (const name in expected) assertSameTensor(actual[name], expected[name], 2e-5);
  }

  before(async function () {
    if (!cpu.ownConvolutionOn.includes(getInstructionSet())) this.skip();
    bytes = await detector();
  });

  it("has halfbox's convolution and fused tails, and gives ONNX Runtime's numbers", async () => {
    const session = await ourSession(bytes);
    assert.deepEqual(codesOf(session), PRIVATE_CHANGES);
    for (const x of [image(), image(), image([2, 3, 9, 30]), image([1, 3, 1, 1])])
      await assertAgrees(session.run({ x }), x);
    await session.release();
  });

  it('has neither if kernels or optimisations are off', async () => {
    for (const options of [{ kernels: 'none' }, { graphOptimizationLevel: 'disabled' }]) {
      const session = await ourSession(bytes, options);
      assert.deepEqual(session.changes, []);
      await session.release();
    }
  });

  it('has neither wherever it is written to a file', async () => {
    writeFileSync(scratch('model.onnx'), bytes);
    const flags = ['--kernels', 'all'];
    assert.equal(
      runCli('convert', scratch('model.onnx'), scratch('converted.onnx'), ...flags).status,
      0,
    );
    const saving = { kernels: 'all', graphOptimizationLevel: 'basic' };
    await runOurs(
      bytes,
      { x: image() },
      { ...saving, optimizedModelFilePath: scratch('saved.onnx') },
    );
    await runOurs(bytes, { x: image() }, { optimizedModelFilePath: scratch('all.onnx') });
    for (const written of [
      (await prepareModel(bytes, { kernels: 'all' })).model,
      ...['converted', 'saved', 'all'].map((name) => readFileSync(scratch(`${name}.onnx`))),
    ]) {
      assert.doesNotMatch((await operatorsOf(written)).join(), /halfbox/);
      await assertAgrees(runOurs(written, { x: image() }), image());
    }
  });

  it('takes NaN, infinities and an empty batch as ONNX Runtime does', async () => {
    const odd = [withValue(NaN, 100), withValue(Infinity, -1), withValue(-Infinity, 0)];
    const inputs = [...odd, image([0, 3, 8, 8]), image()];
    for (const copyFeeds of [true, false]) {
      const session = await ourSession(bytes, { copyFeeds });
      const runs = inputs.map((x) => session.run({ x }));
      await Promise.all([...runs.map((run, i) => assertAgrees(run, inputs[i])), session.release()]);
    }
  });

  it('sees such a value anywhere in a feed of either type, and no other', async () => {
    for (const [type, largest] of [
      ['float32', 3.4e38],
      ['float16', 65504],
    ]) {
      const g = new Sketch();
      g.output('y', type, g.op('Identity', [g.input('x', type)]));
      const session = await Session.load({ bytes: await g.bytes() }, toSessionSetup({}));
      const run = (values) =>
        session.run([toFeed('x', tensor(type, values))], ['y'], { config: [], tentative: true });
      const ordinary = Array.from({ length: 1027 }, (_, i) => [largest, -largest, 0, 1e-7][i % 4]);
      await run(ordinary);
      for (const at of [0, 255, 256, 513, 1026]) {
        for (const value of [NaN, Infinity, -Infinity])
          await assert.rejects(run(ordinary.with(at, value)), { code: 'NOT_FINITE' });
      }
      await session.release();
    }
  });

  it('gives the result of ONNX Runtime, quietly, once a feature overflows fp16', () => {
    const script = `
      const { ourSession, Sketch } = require('./test/helpers/graph');
      const { numbers, tensor } = require('./test/helpers/tensors');
      const g = new Sketch();
      const times = (x, factor) => g.op('Conv', [x, g.constant('float16', [factor], [1, 1, 1, 1])]);
      const large = g.op('Relu', [times(g.input('x', 'float16', [1, 1, 1, 1]), 2 ** 10)]);
      g.output('y', 'float16', times(large, 2 ** -10));
      const session = await ourSession(await g.bytes(), { logSeverityLevel: undefined });
      console.log(session.changes.at(-1).code);
      for (const value of [3, 512, 5])
        console.log(...numbers((await session.run({ x: tensor('float16', [value], [1, 1, 1, 1]) })).y));`;
    const { stdout, stderr } = runScript(script);
    assert.deepEqual([stdout, stderr], ['BLOCK_CONVOLUTIONS\n3\n512\n5\n', '']);
  });

  it('fails as ONNX Runtime does on a wrong feed', async () => {
    await assert.rejects(runOurs(bytes, { x: image([1, 4, 8, 8]) }), { code: 'RUN_FAILED' });
    await assert.rejects(runOurs(bytes, { x: image([1, 3, 0, 8]) }), { code: 'RUN_FAILED' });
  });

  it('still runs its own model on such a feed once the file has changed or gone', async () => {
    const path = scratch('passing.onnx');
    const g = new Sketch();
    const other = await g
      .output('middle', 'float32', g.op('Neg', [g.input('x', 'float32')]))
      .bytes();
    for (const spoil of [() => writeFileSync(path, other), () => rmSync(path)]) {
      writeFileSync(path, bytes);
      const session = await ourSession(path);
      spoil();
      const { middle } = await session.run({ x: withValue(NaN, 0) });
      assert.equal(middle.data[0], NaN);
      assert.equal(middle.data.at(-1), (await session.run({ x: image() })).middle.data.at(-1));
      await assertAgrees(session.run({ x: image() }), image());
      await session.release();
    }
  });
});
