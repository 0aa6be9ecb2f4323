// Feeds that are borrowed, and outputs that are written in place.
const assert = require('node:assert/strict');
const { writeFileSync } = require('node:fs');
const { Tensor } = require('../..');
const { Session } = require('../../dist/runtime/session');
const { scratchFolder } = require('../helpers/data');
const { ourSession, Sketch } = require('../helpers/graph');
const { runNode } = require('../helpers/process');
const { tensor } = require('../helpers/tensors');

/** Large enough to be worth lending. */
const LENGTH = 2 ** 14;

/** Whether an ordinary ArrayBuffer can be kept in place here. */
const PINS = process.platform !== 'win32' && !/^2[123]\./.test(process.versions.node);

const filled = (value, length = LENGTH) => new Tensor(new Float32Array(length).fill(value));
const distinct = ({ data }) => [...new Set(data)];

function modelOf(build, dims = [undefined]) {
  const g = new Sketch();
  const outputs = build(g, g.input('x', 'float32', dims));
  for (const [name, value] of Object.entries(outputs)) g.output(name, 'float32', value);
  return g;
}

const negation = (dims) => modelOf((g, x) => ({ y: g.op('Neg', [x]) }), dims);

describe("a session's memory", () => {
  const scratch = scratchFolder();
  const { run } = Session.prototype;
  const sessions = [];
  /** What the addon was given and what it returned, for each run. */
  let calls;

  async function open(g, options) {
    sessions.push(await ourSession(await g.bytes(), options));
    return sessions.at(-1);
  }

  const inPlace = () => calls.map(({ outputs }) => outputs.map((output) => output.inPlace));

  beforeEach(() => {
    calls = [];
    Session.prototype.run = async function (feeds, ...rest) {
      const result = await run.call(this, feeds, ...rest);
      calls.push({ feeds, ...result });
      return result;
    };
  });
  afterEach(() => {
    Session.prototype.run = run;
    return Promise.all(sessions.splice(0).map((session) => session.release()));
  });

  describe('for outputs', () => {
    it('is written in place once their shape is known, and belongs to the caller', async () => {
      const session = await open(negation());
      const results = [];
      for (const [value, length] of [[1], [2], [3, 2 * LENGTH], [4], [5, 2 * LENGTH]])
        results.push((await session.run({ x: filled(value, length) })).y);
      assert.deepEqual(inPlace().flat(), [false, true, false, true, true]);
      assert.deepEqual(results.flatMap(distinct), [-1, -2, -3, -4, -5]);

      const { buffer, byteLength } = results[1].data;
      assert.equal(structuredClone(buffer, { transfer: [buffer] }).byteLength, byteLength);
      assert.equal(buffer.byteLength, 0);
    });

    it('is written in place from the first run, if the model fixes the shape', async () => {
      const { y } = await (await open(negation([LENGTH]))).run({ x: filled(1) });
      assert.deepEqual([distinct(y), inPlace()], [[-1], [[true]]]);
    });

    it('is no longer set aside for a shape that turned out to depend on values', async () => {
      const session = await open(
        modelOf((g, x) => ({
          y: g.op('Neg', [x]),
          kept: g.op('Compress', [x, g.cast(x, 'bool')]),
        })),
      );
      for (const zeros of [0, 0, 1, 2, 2]) {
        const x = filled(3);
        x.data.fill(0, 0, zeros);
        const { y, kept } = await session.run({ x });
        assert.deepEqual([kept.dims, distinct(kept), y.data.at(-1)], [[LENGTH - zeros], [3], -3]);
      }
      assert.deepEqual(inPlace().slice(1, 3), [
        [true, true],
        [false, false],
      ]);
      assert.deepEqual(inPlace().at(-1), [true, false]);
    });

    it('does not depend on the shape that a file declares', async () => {
      const g = new Sketch();
      g.output('y', 'float32', g.op('Neg', [g.input('x', 'float32', [undefined])]), [LENGTH]);
      const session = await open(g);
      for (const length of [LENGTH + 1, LENGTH + 1, LENGTH, LENGTH + 1]) {
        const { y } = await session.run({ x: filled(1, length) });
        assert.deepEqual([y.dims, distinct(y)], [[length], [-1]]);
      }
    });

    it('is filled where the runtime would rather share or pass on a tensor', async () => {
      const g = modelOf((s, x) => {
        const branch = (op) =>
          s.subgraph((b) => b.output(`v${s.names.next++}`, 'float32', b.op(op, [x])));
        const branches = { then_branch: branch('Identity'), else_branch: branch('Neg') };
        const body = s.subgraph((b) => {
          b.input('turn', 'int64', []);
          b.output('again', 'bool', b.op('Identity', [b.input('go', 'bool', [])]), []);
          b.output('next', 'float32', b.op('Neg', [b.input('carried', 'float32')]));
        });
        const isPositive = s.cast(s.op('ReduceMax', [x]), 'bool');
        const loop = (turns) => s.op('Loop', [s.int64(turns), s.constant('bool', 1), x], { body });
        return {
          same: s.op('Identity', [x]),
          reshaped: s.op('Reshape', [x, s.int64([2, -1])]),
          chosen: s.op('If', [isPositive], branches),
          unturned: loop(0),
          folded: s.op('Expand', [s.constant('float32', 7), s.int64([LENGTH])]),
        };
      });
      g.graph.outputs.push(g.graph.inputs[0]);
      for (const copyFeeds of [true, false]) {
        const session = await open(g, { copyFeeds });
        for (const value of [1, 2, 3]) {
          const x = filled(value);
          const { folded, ...others } = await session.run({ x });
          x.data.fill(0);
          assert.deepEqual(distinct(folded), [7]);
          assert.deepEqual(Object.values(others).flatMap(distinct), Array(5).fill(value));
          folded.data.fill(0);
        }
      }
    });
  });

  describe('for fetches', () => {
    it("is the caller's own, also as part of a larger or a shared buffer", async () => {
      const session = await open(negation());
      for (const Memory of [ArrayBuffer, SharedArrayBuffer]) {
        const whole = new Float32Array(new Memory(4 * (LENGTH + 2)));
        const y = new Tensor(whole.subarray(1, -1));
        assert.equal((await session.run({ x: filled(1) }, { y })).y, y);
        assert.deepEqual([whole[0], distinct(y), whole.at(-1)], [0, [-1], 0]);
      }
      assert.deepEqual(inPlace().flat(), [PINS, true]);
    });

    it('is refused and left as it was, with a wrong shape, type or length', async () => {
      const stored = modelOf((g) => ({
        y: g.op('Expand', [g.constant('float32', 7), g.int64([LENGTH])]),
      }));
      const { data } = filled(9);
      for (const g of [negation(), negation([LENGTH]), stored]) {
        const session = await open(g);
        for (const y of [
          filled(9, LENGTH + 1),
          filled(9, LENGTH - 1),
          new Tensor(data, [2, LENGTH / 2]),
          new Tensor(new Int32Array(LENGTH).fill(9)),
          { type: 'float32', dims: [LENGTH], data: data.subarray(1) },
        ]) {
          await assert.rejects(session.run({ x: filled(1) }, { y }), {
            code: 'INVALID_ARGUMENT',
            message: /the fetch 'y'/i,
          });
          assert.deepEqual(distinct(y), [9]);
        }
        assert.equal(distinct((await session.run({ x: filled(1) })).y).length, 1);
      }
    });

    it('may be that of a feed, or of another fetch', async () => {
      const reversal = modelOf((g, x) => ({
        y: g.op('Slice', [x, ...[-1, -1e9, 0, -1].map((value) => g.int64([value]))]),
        z: g.op('Neg', [x]),
      }));
      const ramp = (at) => new Tensor(Float32Array.from({ length: LENGTH }, (_, i) => at(i)));
      const reversed = ramp((i) => LENGTH - 1 - i);
      for (const copyFeeds of [true, false]) {
        const session = await open(reversal, { copyFeeds });
        const x = ramp((i) => i);
        const { z } = await session.run({ x }, { y: x, z: null });
        assert.deepEqual([x.data, z.data], [reversed.data, ramp((i) => -i).data]);
        // As with copies, the last one wins.
        await session.run({ x: filled(1) }, { y: x, z: x });
        assert.deepEqual(distinct(x), [-1]);
      }
    });
  });

  describe('for feeds', () => {
    it('is borrowed only with copyFeeds: false, and never if it can shrink', async () => {
      const isBorrowed = async (options, buffer) => {
        const x = new Tensor(new Float32Array(buffer, 4, LENGTH).fill(1));
        assert.deepEqual(distinct((await (await open(negation(), options)).run({ x })).y), [-1]);
        return calls.at(-1).feeds[0].data.buffer === buffer;
      };
      const size = 4 * LENGTH + 4;
      const borrows = { copyFeeds: false };
      assert.equal(await isBorrowed({}, new ArrayBuffer(size)), false);
      assert.equal(await isBorrowed(borrows, new ArrayBuffer(size)), PINS);
      assert.equal(await isBorrowed(borrows, new SharedArrayBuffer(size)), true);
      assert.equal(
        await isBorrowed(borrows, new ArrayBuffer(size, { maxByteLength: size })),
        false,
      );
    });

    it('may be changed as soon as run returns, by default', async () => {
      const session = await open(negation());
      for (const x of [filled(0), filled(0, 3)]) {
        const runs = [1, 2, 3].map((value) => (x.data.fill(value), session.run({ x })));
        x.data.fill(0);
        assert.deepEqual(
          (await Promise.all(runs)).flatMap(({ y }) => distinct(y)),
          [-1, -2, -3],
        );
      }
    });

    it('is checked as ever when it is borrowed', async () => {
      const session = await open(negation(), { copyFeeds: false });
      const x = { type: 'float32', dims: [LENGTH + 1], data: filled(1).data };
      await assert.rejects(session.run({ x }), { code: 'INVALID_ARGUMENT' });
      await assert.rejects(session.run({ x: tensor('int32', [1]) }), { code: 'RUN_FAILED' });
      await assert.rejects(open(negation(), { copyFeeds: 'no' }), { code: 'INVALID_ARGUMENT' });
    });
  });

  it('keeps overlapping runs apart', async () => {
    for (const copyFeeds of [true, false]) {
      const session = await open(negation([LENGTH]), { copyFeeds });
      const values = Array.from({ length: 12 }, (_, i) => i + 1);
      const results = await Promise.all(
        values.map((value) =>
          session.run({ x: filled(value) }, { y: value % 2 ? filled(0) : null }),
        ),
      );
      assert.deepEqual(
        results.flatMap(({ y }) => distinct(y)),
        values.map((value) => -value),
      );
    }
  });

  // The C library unmaps a freed buffer of this size, so that to touch it would end the process.
  describe('that is taken away during a run', () => {
    const prelude = () => `
      const { InferenceSession, Tensor } = require('halfbox');
      const options = { copyFeeds: false, intraOpNumThreads: 1 };
      const opening = InferenceSession.create(${JSON.stringify(scratch('slow.onnx'))}, options);
      const large = (buffer = new ArrayBuffer(2 ** 25 + 2 ** 16)) => new Tensor(new Float32Array(buffer).fill(1));
      const turns = (count) => new Tensor('int64', [count], []);`;

    function outputOf(script) {
      const { status, signal, stdout, stderr } = runNode(['--expose-gc', '-e', script]);
      assert.deepEqual({ status, signal }, { status: 0, signal: null }, stderr);
      return stdout.trim().split('\n');
    }

    // It touches the feed and the fetch only after a loop.
    before(async () => {
      const g = modelOf((s, x) => {
        const body = s.subgraph((b) => {
          b.input('turn', 'int64', []);
          b.output('again', 'bool', b.op('Identity', [b.input('go', 'bool', [])]), []);
          b.output('next', 'float32', b.op('Abs', [b.input('carried', 'float32')]));
        });
        const inputs = [s.input('turns', 'int64', []), s.constant('bool', 1)];
        const two = s.op('Loop', [...inputs, s.constant('float32', [2])], { body });
        return { y: s.op('Mul', [x, two]) };
      });
      writeFileSync(scratch('slow.onnx'), await g.bytes());
    });

    it('leaves the result of a feed as it was, and fails the run of a fetch', () => {
      const lines = outputOf(`${prelude()}
        const size = large().data.byteLength;
        const wasm = () => new WebAssembly.Memory({ initial: size / 2 ** 16 });
        const clone = (buffer) => structuredClone(buffer, { transfer: [buffer] });
        const ways = [
          [() => new ArrayBuffer(size), clone],
          [() => new ArrayBuffer(size), (buffer) => (buffer.transfer ? buffer.transfer(8) : clone(buffer))],
          [() => new ArrayBuffer(size, { maxByteLength: size }), (buffer) => buffer.resize(0)],
          [wasm, (memory) => memory.grow(1)],
        ];
        opening.then(async (session) => {
          for (const [make, takeAway] of ways) {
            for (const isFetch of [false, true]) {
              let owner = make();
              let lent = large(owner.buffer ?? owner);
              const feeds = { x: isFetch ? large() : lent, turns: turns(20_000) };
              const running = session.run(feeds, { y: isFetch ? lent : null });
              takeAway(owner);
              owner = lent = feeds.x = undefined;
              gc();
              gc();
              console.log(await running.then(({ y }) => y.data.at(-1), ({ code }) => code));
            }
          }
        });`);
      assert.deepEqual(lines, Array(4).fill(['2', 'INVALID_ARGUMENT']).flat());
    });

    // An addon's own memory, such as sharp's, is freed at teardown whoever holds it.
    it('does no harm when its worker is terminated', () => {
      const inWorker = `${prelude()}
        const { parentPort, workerData: kind } = require('node:worker_threads');
        const create = { width: 4096, height: 2064, channels: 4, background: 'black' };
        const pixels = () => require('sharp')({ create }).raw().toBuffer();
        const make = async () => large(kind === 'shared' ? new SharedArrayBuffer(2 ** 25) : (await pixels()).buffer);
        opening.then(async (session) => {
          const [x, y] = [await make(), await make()];
          for (let run = 0; run < 8; run++) session.run({ x, turns: turns(1) }, { y });
          parentPort.postMessage('running');
        });`;
      const lines = outputOf(`(async () => {
        require('sharp');
        for (const workerData of ['shared', 'external']) {
          const worker = new (require('node:worker_threads').Worker)(${JSON.stringify(inWorker)}, { eval: true, workerData });
          await require('node:events').once(worker, 'message');
          await worker.terminate();
        }
        console.log('done');
      })()`);
      assert.deepEqual(lines, ['done']);
    });
  });
});
