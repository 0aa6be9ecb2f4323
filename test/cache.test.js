const assert = require('node:assert/strict');
const fs = require('node:fs');
const { homedir } = require('node:os');
const { join } = require('node:path');
const { getInstructionSet, InferenceSession, setInstructionSet } = require('..');
const threads = require('../dist/base/run-once');
const { cacheFolder, isTrusted, trim } = require('../dist/loader/cache/folder');
const { Shelf } = require('../dist/loader/cache/shelf');
const library = require('../dist/runtime/library');
const { scratchFolder } = require('./helpers/data');
const { infoOf, withDetector } = require('./helpers/detect');
const { Sketch } = require('./helpers/graph');
const { runScript } = require('./helpers/process');
const { withExternalWeights } = require('./helpers/protobuf');
const { constantModel } = require('./helpers/raw-heads');
const { assertFindsCodes, SAMPLE_IMAGE, SAMPLE_MODEL } = require('./helpers/sample');
const { numbers, tensor } = require('./helpers/tensors');

const WORKER = require.resolve('../dist/loader/worker.js');
const onPosix = process.platform === 'win32' ? it.skip : it;

/** y = x + term. */
function adding(term) {
  const g = new Sketch();
  const sum = g.op('Add', [g.input('x', 'float32', [1]), g.constant('float32', [term])]);
  return g.output('y', 'float32', sum, [1]);
}

describe('the cache of prepared models', () => {
  const scratch = scratchFolder();
  const { runOnce } = threads;
  const { keep } = Shelf.prototype;
  const { runtimeVersion } = library;
  let [tests, workers, writes, folder, instructionSet] = [0];

  before(() => {
    const isBundled = /halfbox build \w+\n$/.test(fs.readFileSync(WORKER, 'utf8'));
    assert.ok(isBundled, 'The cache needs the bundled worker. Run "npm run build:js".');
    instructionSet = getInstructionSet();
  });
  beforeEach(() => {
    [workers, writes, folder] = [0, [], scratch(`cache-${++tests}`, 'halfbox')];
    Object.assign(process.env, { HALFBOX_CACHE: '1', HALFBOX_CACHE_DIR: folder });
    threads.runOnce = (...args) => (workers++, runOnce(...args));
    Shelf.prototype.keep = function (prepared) {
      return (writes[writes.length] = keep.call(this, prepared));
    };
  });
  afterEach(() => {
    process.env.HALFBOX_CACHE = '0';
    delete process.env.HALFBOX_CACHE_DIR;
    threads.runOnce = runOnce;
    Shelf.prototype.keep = keep;
    library.runtimeVersion = runtimeVersion;
    setInstructionSet(instructionSet);
  });

  const entries = () => (fs.existsSync(folder) ? fs.readdirSync(folder) : []);
  const entryPath = (index = 0) => join(folder, entries()[index]);

  function save(name, bytes) {
    fs.mkdirSync(scratch(name, '..'), { recursive: true });
    fs.writeFileSync(scratch(name), bytes);
    return scratch(name);
  }

  /** Gives the work's result, and where its model came from. */
  async function traced(work) {
    workers = 0;
    const result = await work();
    await Promise.all(writes);
    return [result, workers > 0 ? 'worker' : 'cache'];
  }

  const add = (model, options) =>
    traced(async () => {
      const session = await InferenceSession.create(model, options);
      const { y } = await session.run({ x: tensor('float32', [1]) });
      await session.release();
      return numbers(y)[0];
    });

  it('gives a detector the same facts and boxes as the worker does', async () => {
    const detect = () =>
      withDetector(SAMPLE_MODEL, {}, async (detector) => ({
        info: await detector.ready,
        detections: (await detector.detect(SAMPLE_IMAGE)).detections,
      }));
    const [first, source] = await traced(detect);
    assertFindsCodes(first.detections);
    assert.equal(source, 'worker');
    assert.deepEqual(await traced(detect), [first, 'cache']);
  });

  it('is filled by a process that ends at once, and serves the next one', () => {
    const script = `
      let workers = 0;
      process.on('worker', () => workers++);
      await halfbox.InferenceSession.create('sample/qr-codes.onnx');
      console.log(workers);`;
    assert.deepEqual([runScript(script).stdout, runScript(script).stdout], ['1\n', '0\n']);
  });

  it('goes by the content of a model, and not by its name or its time', async () => {
    const write = async (name, term) => {
      fs.utimesSync(save(name, await adding(term).bytes()), 1, 1);
      return scratch(name);
    };
    assert.deepEqual(await add(await write('a.onnx', 2)), [3, 'worker']);
    assert.deepEqual(await add(await write('a.onnx', 4)), [5, 'worker']);
    assert.deepEqual(await add(await write('b.onnx', 2)), [3, 'cache']);
    assert.deepEqual(await add(await write('b.onnx', 4)), [5, 'cache']);
  });

  it('keeps no second copy of a model that needs no change', async () => {
    const g = adding(2);
    g.model.metadata.set('padding', 'x'.repeat(10_000));
    const model = save('padded.onnx', await g.bytes());
    assert.deepEqual(
      [await add(model), await add(model)],
      [
        [3, 'worker'],
        [3, 'cache'],
      ],
    );
    assert.ok(fs.statSync(entryPath()).size < 1000);
  });

  async function saveExternal(place, term) {
    const { model, weights } = await withExternalWeights(adding(term), 'w.bin');
    fs.utimesSync(save(`${place}/w.bin`, weights), 1, 1);
    return save(`${place}/model.onnx`, model);
  }

  it('goes by the content of external weights too', async () => {
    assert.deepEqual(await add(await saveExternal('one', 2)), [3, 'worker']);
    assert.deepEqual(await add(await saveExternal('one', 2)), [3, 'cache']);
    assert.deepEqual(await add(await saveExternal('one', 4)), [5, 'worker']);
    assert.deepEqual(await add(await saveExternal('two', 6)), [7, 'worker']);
    fs.rmSync(scratch('two/w.bin'));
    await assert.rejects(add(scratch('two/model.onnx')), { code: 'FILE_NOT_FOUND' });
  });

  it('notices a configuration that appears, changes or goes', async () => {
    const outputs = {
      logits: [
        [1, 1, 3],
        [2, 1, 0],
      ],
      boxes: [
        [1, 1, 4],
        [0.5, 0.5, 0.5, 0.25],
      ],
    };
    const sketch = constantModel(outputs, { input: [undefined, 3, undefined, undefined] });
    const model = save('detr/onnx/model.onnx', await sketch.bytes());
    const label = () => traced(async () => (await infoOf(model, { family: 'detr' })).labels[0]);
    const name = (path, first) => save(path, JSON.stringify({ id2label: { 0: first, 1: 'dog' } }));
    assert.deepEqual(
      [await label(), await label()],
      [
        ['0', 'worker'],
        ['0', 'cache'],
      ],
    );
    name('detr/config.json', 'cat');
    assert.deepEqual(
      [await label(), await label()],
      [
        ['cat', 'worker'],
        ['cat', 'cache'],
      ],
    );
    name('detr/config.json', 'eel');
    assert.deepEqual(await label(), ['eel', 'worker']);
    fs.rmSync(scratch('detr/config.json'));
    assert.deepEqual(await label(), ['0', 'worker']);
  });

  it('goes by the options, the runtime and the instruction set', async () => {
    const model = save('options.onnx', await adding(2).bytes());
    assert.deepEqual(await add(model), [3, 'worker']);
    assert.deepEqual(await add(model, { intraOpNumThreads: 1 }), [3, 'cache']);
    assert.deepEqual(await add(model, { kernels: 'none' }), [3, 'worker']);
    library.runtimeVersion = () => `${runtimeVersion()}-next`;
    assert.deepEqual(await add(model), [3, 'worker']);
    setInstructionSet('scalar');
    assert.deepEqual(await add(model), [3, instructionSet === 'scalar' ? 'cache' : 'worker']);
  });

  it('goes by the build, and is off for a worker that does not name one', async () => {
    const model = save('build.onnx', await adding(2).bytes());
    await add(model);
    const { digest } = /-(?<digest>\w+)\./.exec(entries()[0]).groups;
    const shelfOf = (build) =>
      Shelf.for(
        model,
        [],
        save('worker.js', build ? `\n// halfbox build ${build.repeat(64)}\n` : ''),
      );
    await (await shelfOf('a')).keep({ bytes: Uint8Array.of(7), origin: { digest, others: [] } });
    assert.deepEqual([...(await (await shelfOf('a')).find()).bytes], [7]);
    assert.equal(await (await shelfOf('b')).find(), undefined);
    assert.equal(await shelfOf(), undefined);
  });

  it('replaces an entry that is damaged anywhere, or cut short', async () => {
    const model = await saveExternal('damaged', 2);
    await add(model);
    const whole = fs.readFileSync(entryPath());
    const flipped = [0, 10, whole.length - 40, whole.length - 1].map((at) =>
      whole.map((byte, i) => (i === at ? byte ^ 1 : byte)),
    );
    const cut = [0, 33, whole.length - 1].map((length) => whole.subarray(0, length));
    for (const bytes of [...flipped, ...cut, Buffer.alloc(whole.length)]) {
      fs.writeFileSync(entryPath(), bytes);
      assert.deepEqual(
        [await add(model), await add(model)],
        [
          [3, 'worker'],
          [3, 'cache'],
        ],
      );
    }
  });

  it("refuses an entry under another's name", async () => {
    const model = await saveExternal('renamed', 2);
    await add(model);
    await add(model, { kernels: 'none' });
    const [first, second] = [0, 1].map((i) => fs.readFileSync(entryPath(i)));
    [second, first].forEach((bytes, i) => fs.writeFileSync(entryPath(i), bytes));
    assert.deepEqual(await add(model), [3, 'worker']);
  });

  it('leaves one whole entry when several loads write it at once', async () => {
    await traced(() => Promise.all([1, 2, 3].map(() => infoOf(SAMPLE_MODEL))));
    assert.equal(entries().length, 1);
    assert.equal((await traced(() => infoOf(SAMPLE_MODEL)))[1], 'cache');
  });

  onPosix('is private, and reads no entry that another user could have written', async () => {
    const model = save('private.onnx', await adding(2).bytes());
    await add(model);
    const modes = [folder, entryPath()].map((path) => fs.statSync(path).mode & 0o777);
    assert.deepEqual(modes, [0o700, 0o600]);
    fs.chmodSync(entryPath(), 0o620);
    assert.deepEqual(await add(model), [3, 'worker']);
    const user = process.geteuid();
    const trusted = [user, 0, user + 1].map((uid) => isTrusted({ uid, mode: 0o644 }));
    assert.deepEqual(trusted, [true, true, false]);
  });

  onPosix('warns once of a folder that others can write, and leaves it alone', async () => {
    const model = save('shared.onnx', await adding(2).bytes());
    await add(model);
    fs.chmodSync(folder, 0o777);
    const { stdout, stderr } = runScript(`
      let workers = 0;
      process.on('worker', () => workers++);
      for (const kernels of ['auto', 'none'])
        await halfbox.InferenceSession.create(${JSON.stringify(model)}, { kernels });
      console.log(workers);`);
    assert.deepEqual([stdout, entries().length], ['2\n', 1]);
    assert.equal(stderr.match(/HALFBOX_CACHE_NOT_PRIVATE/g).length, 1);
  });

  onPosix('serves from a read-only folder, and does without one that cannot be made', async () => {
    const model = save('read-only.onnx', await adding(2).bytes());
    await add(model);
    fs.chmodSync(entryPath(), 0o444);
    fs.chmodSync(folder, 0o555);
    try {
      assert.deepEqual(await add(model), [3, 'cache']);
      assert.deepEqual(await add(model, { kernels: 'none' }), [3, 'worker']);
    } finally {
      fs.chmodSync(folder, 0o700);
    }
    process.env.HALFBOX_CACHE_DIR = join(model, 'cache');
    assert.deepEqual(
      [await add(model), await add(model)],
      [
        [3, 'worker'],
        [3, 'worker'],
      ],
    );
  });

  it('is neither read nor written when it is off, or for a model given as bytes', async () => {
    const bytes = await adding(2).bytes();
    assert.deepEqual([await add(bytes), entries()], [[3, 'worker'], []]);
    const model = save('off.onnx', bytes);
    await add(model);
    process.env.HALFBOX_CACHE = '0';
    assert.deepEqual(await add(model), [3, 'worker']);
    await add(model, { kernels: 'none' });
    assert.equal(entries().length, 1);
  });

  it('removes what was used longest ago, abandoned drafts too, and no file of another kind', async () => {
    const model = save('old.onnx', await adding(2).bytes());
    await add(model);
    const [used] = entries();
    fs.utimesSync(entryPath(), 1, 1);
    const nameOf = (digit, ending) => `${digit.repeat(32)}-${digit.repeat(64)}.graph${ending}`;
    const others = ['notes.txt', nameOf('1', '.x1.tmp'), nameOf('2', ''), nameOf('3', '')];
    others.forEach((name, i) => {
      fs.writeFileSync(join(folder, name), Buffer.alloc(1000));
      fs.utimesSync(join(folder, name), 2 + i, 2 + i);
    });
    await add(model);
    await trim(folder, { bytes: Infinity, entries: 3 });
    assert.deepEqual(new Set(entries()), new Set([used, others[0], others[2], others[3]]));
    await trim(folder, { bytes: 2000, entries: Infinity });
    assert.deepEqual(new Set(entries()), new Set([used, others[0], others[3]]));
  });

  it('holds no more than 100 entries', async () => {
    fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
    for (let i = 0; i < 100; i++) {
      const path = join(folder, `${String(i).padStart(32, '0')}-${'0'.repeat(64)}.graph`);
      fs.writeFileSync(path, '');
      fs.utimesSync(path, 1, 1);
    }
    const model = save('last.onnx', await adding(2).bytes());
    await add(model);
    assert.deepEqual([entries().length, await add(model)], [100, [3, 'cache']]);
  });

  onPosix("is in the system's place for caches, unless a variable says otherwise", () => {
    const home = homedir();
    const places = [
      [{}, 'linux', `${home}/.cache/halfbox`],
      [{ XDG_CACHE_HOME: 'relative' }, 'linux', `${home}/.cache/halfbox`],
      [{ XDG_CACHE_HOME: '/x' }, 'linux', '/x/halfbox'],
      [{}, 'darwin', `${home}/Library/Caches/halfbox`],
      [{ LOCALAPPDATA: '/local' }, 'win32', '/local/halfbox'],
      [{ HALFBOX_CACHE_DIR: '/y', XDG_CACHE_HOME: '/x' }, 'linux', '/y'],
      [{ HALFBOX_CACHE_DIR: '/y', HALFBOX_CACHE: 'Off' }, 'linux', undefined],
    ];
    for (const [env, system, place] of places) assert.equal(cacheFolder(env, system), place);
  });
});
