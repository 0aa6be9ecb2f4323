const assert = require('node:assert/strict');
const { readdirSync } = require('node:fs');
const ort = require('onnxruntime-node');
const { InferenceSession, Tensor } = require('../..');
const { scratchFolder } = require('../helpers/data');
const { ourSession, runOurs, Sketch, ortSession } = require('../helpers/graph');
const { numbers, tensor } = require('../helpers/tensors');

function twoOutputs() {
  const g = new Sketch();
  const x = g.input('x', 'float32', [undefined, 2]);
  const sum = g.op('Add', [x, g.constant('float32', [10, 20])]);
  return g
    .output('sum', 'float32', sum, [undefined, 2])
    .output('negated', 'float32', g.op('Neg', [x]))
    .bytes();
}

const feeds = () => ({ x: tensor('float32', [1, 2], [1, 2]) });

describe('InferenceSession', () => {
  const scratch = scratchFolder();
  let session;
  before(async () => (session = await ourSession(await twoOutputs())));
  after(() => session.release());

  it("has onnxruntime-node's Tensor, names, metadata and results", async () => {
    assert.equal(Tensor, ort.Tensor);
    const baseline = await ortSession(await twoOutputs());
    for (const key of ['inputNames', 'outputNames', 'inputMetadata', 'outputMetadata']) {
      assert.deepEqual(session[key], baseline[key]);
    }
    assert.deepEqual(await session.run(feeds()), await baseline.run(feeds()));
    assert.deepEqual(session.changes, []);
    await baseline.release();
  });

  it('takes fetches as names, as nulls or as tensors to fill', async () => {
    assert.deepEqual(Object.keys(await session.run(feeds(), ['negated'])), ['negated']);
    assert.deepEqual(Object.keys(await session.run(feeds(), { sum: null }, { tag: 'a' })), ['sum']);
    assert.deepEqual(Object.keys(await session.run(feeds(), { tag: 'a' })), ['sum', 'negated']);
    const sum = tensor('float32', [0, 0], [1, 2]);
    assert.equal((await session.run(feeds(), { sum })).sum, sum);
    assert.deepEqual(numbers(sum), [11, 22]);
  });

  it('loads from part of an ArrayBuffer', async () => {
    const bytes = await twoOutputs();
    const { buffer } = Uint8Array.from([9, 9, ...bytes, 9]);
    const part = await InferenceSession.create(buffer, 2, bytes.length, {
      executionProviders: ['cpu'],
    });
    assert.deepEqual(numbers((await part.run(feeds())).sum), [11, 22]);
    await part.release();
  });

  it('passes every tensor type through', async () => {
    const types = {
      1: 'float32',
      2: 'uint8',
      3: 'int8',
      4: 'uint16',
      5: 'int16',
      6: 'int32',
      7: 'int64',
      8: 'string',
      9: 'bool',
      10: 'float16',
      11: 'float64',
      12: 'uint32',
      13: 'uint64',
    };
    const g = new Sketch();
    const inputs = {};
    for (const [id, type] of Object.entries(types)) {
      g.graph.inputs.push({ name: type, type: Number(id) });
      g.graph.outputs.push({ name: g.op('Identity', [type]), type: Number(id) });
      inputs[type] = tensor(type, type === 'string' ? ['', 'ü\0日本'] : [1, 0]);
    }
    assert.deepEqual(Object.values(await runOurs(await g.bytes(), inputs)), Object.values(inputs));
  });

  it("takes the other copy of Tensor, which `import 'onnxruntime-common'` gives", async () => {
    const other = await import('onnxruntime-common');
    const { sum } = await session.run({ x: new other.Tensor('float32', [1, 2], [1, 2]) });
    assert.deepEqual(numbers(sum), [11, 22]);
  });

  it('is not disturbed by a feed that is detached mid-run', async () => {
    const x = new Tensor('float32', new Float32Array(2_000_000).fill(1), [1_000_000, 2]);
    const running = session.run({ x }, ['sum']);
    structuredClone(x.data.buffer, { transfer: [x.data.buffer] });
    assert.deepEqual([...(await running).sum.data.subarray(-2)], [11, 21]);
    await assert.rejects(session.run({ x }), { code: 'INVALID_ARGUMENT', message: /received 0/ });
  });

  it('keeps concurrent feeds apart, also where an output is the feed', async () => {
    const g = new Sketch();
    g.input('x', 'float32', [undefined]);
    g.graph.outputs.push(g.graph.inputs[0]);
    const own = await ourSession(await g.bytes());
    for (const lengths of [[50_000], [50_000, 50_000, 60_000, 50_000], [60_000, 50_000, 50_000]]) {
      const sent = lengths.map((length, i) => new Float32Array(length).fill(lengths.length + i));
      const results = await Promise.all(sent.map((data) => own.run({ x: new Tensor(data) })));
      results.forEach(({ x }, i) => assert.deepEqual(x.data, sent[i]));
    }
    await own.release();
  });

  it('finishes pending runs on release, and then refuses more', async () => {
    const own = await ourSession(await twoOutputs());
    const runs = Array.from({ length: 20 }, (_, i) =>
      own.run({ x: tensor('float32', [i, 0], [1, 2]) }),
    );
    await Promise.all([own.release(), own.release()]);
    (await Promise.all(runs)).forEach(({ sum }, i) => assert.equal(sum.data[0], 10 + i));
    await assert.rejects(own.run(feeds()), { code: 'CLOSED' });
    assert.throws(() => own.endProfiling(), { code: 'CLOSED' });
  });

  it('applies session options', async () => {
    const own = await ourSession(await twoOutputs(), {
      enableProfiling: true,
      profileFilePrefix: scratch('profile'),
      optimizedModelFilePath: scratch('optimised.onnx'),
      graphOptimizationLevel: 'basic',
      executionMode: 'parallel',
      enableCpuMemArena: false,
      extra: { session: { intra_op: { allow_spinning: '0' } } },
    });
    await own.run(feeds());
    own.endProfiling();
    await own.release();
    assert.match(readdirSync(scratch()).sort().join(), /optimised\.onnx,profile.*\.json/);
  });

  it('refuses bad feeds, fetches and options, with a code', async () => {
    const lying = { type: 'float32', dims: [500, 2], data: new Float32Array(2) };
    const disposed = feeds();
    disposed.x.dispose();
    for (const [args, code] of [
      [[disposed], 'INVALID_ARGUMENT'],
      [[{}], 'INVALID_ARGUMENT'],
      [[null], 'INVALID_ARGUMENT'],
      [[{ x: [1, 2] }], 'INVALID_ARGUMENT'],
      [[{ x: lying }], 'INVALID_ARGUMENT'],
      [[{ x: { ...lying, dims: [-1, -2] } }], 'INVALID_ARGUMENT'],
      [[{ x: { ...lying, dims: ['1', 2] } }], 'INVALID_ARGUMENT'],
      [[{ x: { ...lying, dims: [1, 2], data: new Int32Array(2) } }], 'INVALID_ARGUMENT'],
      [[feeds(), ['product']], 'INVALID_ARGUMENT'],
      [[feeds(), []], 'INVALID_ARGUMENT'],
      [[feeds(), { sum: tensor('float32', [0]) }], 'INVALID_ARGUMENT'],
      [[{ x: tensor('float32', [1, 2, 3], [1, 3]) }], 'RUN_FAILED'],
      [[feeds(), { terminate: true }], 'RUN_FAILED'],
    ]) {
      await assert.rejects(session.run(...args), { name: 'HalfboxError', code });
    }
    for (const [options, code] of [
      [{ device: 'cuda' }, 'UNSUPPORTED_OPTION'],
      [{ executionProviders: [{ name: 'cuda', deviceId: -1 }] }, 'INVALID_ARGUMENT'],
      [{ executionProviders: [{ name: 'wasm' }] }, 'UNSUPPORTED_OPTION'],
      [{ intraOpNumThreads: -1 }, 'INVALID_ARGUMENT'],
      [{ graphOptimizationLevel: 'most' }, 'INVALID_ARGUMENT'],
    ]) {
      await assert.rejects(ourSession(await twoOutputs(), options), { name: 'HalfboxError', code });
    }
  });
});
