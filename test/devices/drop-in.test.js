const assert = require('node:assert/strict');
const { readFileSync, writeFileSync } = require('node:fs');
const ort = require('onnxruntime-node');
const { env, InferenceSession } = require('../..');
const { Session } = require('../../dist/runtime/session');
const { toSessionSetup } = require('../../dist/runtime/settings');
const { runOnBoth, saveModels } = require('../helpers/both-packages');
const { scratchFolder } = require('../helpers/data');
const { infoOf } = require('../helpers/detect');
const { ourSession } = require('../helpers/graph');
const { runScript } = require('../helpers/process');
const { numbers, tensor } = require('../helpers/tensors');

describe('in the place of onnxruntime-node', () => {
  const scratch = scratchFolder();
  const weights = Float32Array.of(5, 6, 7, 8);
  before(() => saveModels(scratch));

  it('gives one program the same providers, fallback, .ort files and externalData', () => {
    const { backends, versions, ...steps } = runOnBoth(scratch, 'general');
    assert.deepEqual(backends[0], { name: 'cpu', bundled: true });
    assert.equal(versions.node, ort.env.versions.node);
    const own = { y: [11, 22, 33, 44], warnings: 0 };
    const given = { y: [15, 26, 37, 48], warnings: 0 };
    assert.deepEqual(steps, {
      fallback: { ...own, warnings: 1 },
      fallbackFromEntries: { ...own, warnings: 2 },
      onlyAbsent: 'no backend',
      onlyUnknown: 'no backend',
      saving: own,
      ortFile: own,
      ortBytes: own,
      ortBytesBorrowed: own,
      ortDamaged: 'refused',
      weightsOfBytes: given,
      weightsOverFile: given,
      weightsMisnamed: 'refused',
      weightsTooShort: 'refused',
      weightsUnused: own,
      weightsMalformed: 'refused',
    });
  });

  it('has the same env, whose logLevel reaches the runtime', () => {
    assert.equal(env, ort.env);
    const logOf = (setting) =>
      runScript(`${setting}
        await halfbox.InferenceSession.create(${JSON.stringify(scratch('add.onnx'))});
        console.log(require('onnxruntime-node').env.versions.node);`);
    assert.match(logOf("halfbox.env.logLevel = 'info';").stderr, /\[I:onnxruntime/);
    const { stdout, stderr } = logOf('');
    assert.deepEqual([stdout.trim(), stderr], [ort.env.versions.node, '']);
  });

  it('takes externalData as an ArrayBuffer or a path', async () => {
    writeFileSync(scratch('elsewhere.bin'), weights);
    for (const data of [weights.buffer, scratch('elsewhere.bin')]) {
      const session = await ourSession(readFileSync(scratch('external.onnx')), {
        externalData: [{ path: './w.bin', data }],
      });
      const { y } = await session.run({ x: tensor('float32', [1, 1, 1, 1]) });
      assert.deepEqual(numbers(y), [6, 7, 8, 9]);
      await session.release();
    }
  });

  it('hands the runtime weights that stay outside the model, as the largest do', async () => {
    const setup = toSessionSetup({});
    setup.settings.externalFiles = [['w.bin', new Uint8Array(weights.buffer)]];
    const session = await Session.load({ bytes: readFileSync(scratch('external.onnx')) }, setup);
    const x = { name: 'x', type: 1, dims: [4], data: new Uint8Array(16) };
    const { outputs } = await session.run([x], ['y']);
    assert.deepEqual(new Float32Array(outputs[0].data), weights);
    await session.release();
  });

  it('refuses to rewrite a .ort file, or to detect with one', async () => {
    const saved = scratch('saved.ort');
    await (await ourSession(scratch('add.onnx'), { optimizedModelFilePath: saved })).release();
    await assert.rejects(InferenceSession.create(saved, { precision: 'fp16' }), {
      code: 'UNSUPPORTED_OPTION',
    });
    await assert.rejects(infoOf(saved), { code: 'UNSUPPORTED_MODEL', message: /InferenceSession/ });
  });
});
