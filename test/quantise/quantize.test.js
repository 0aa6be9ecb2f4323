const assert = require('node:assert/strict');
const { copyFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } = require('node:fs');
const { quantize } = require('../..');
const { decodeImage } = require('../../dist/image/decode');
const { decodeModel } = require('../../dist/onnx/io/decode');
const { Scope } = require('../../dist/onnx/scope');
const { numbersOf } = require('../../dist/onnx/stored-tensor');
const { scratchFolder } = require('../helpers/data');
const { withDetector } = require('../helpers/detect');
const { operatorsOf, ortSession, Sketch } = require('../helpers/graph');
const { runCli } = require('../helpers/process');
const { assertFindsCodes, SAMPLE_IMAGE, SAMPLE_MODEL } = require('../helpers/sample');

const copies = (count, image = SAMPLE_IMAGE) => Array(count).fill(image);

const findsCodes = (model) =>
  withDetector(model, {}, async (detector) => {
    assert.equal((await detector.ready).arithmetic, 'int8');
    assertFindsCodes((await detector.detect(SAMPLE_IMAGE)).detections);
  });

describe('quantize', () => {
  let made;
  const progress = [];
  before(async () => {
    const pixels = await decodeImage(SAMPLE_IMAGE);
    async function* images() {
      yield* [SAMPLE_IMAGE, new Uint8Array(20), ...copies(7, pixels)];
    }
    const onProgress = ({ done }) => progress.push(done);
    made = await quantize(SAMPLE_MODEL, images(), { onProgress, threads: 1 });
  });

  it('gives a model that finds the same objects in int8', () => findsCodes(made.model));

  it('reports its progress, and the images that it skipped', () => {
    assert.deepEqual(progress, [1, 2, 3, 4, 5, 6, 7, 8, 9]);
    assert.equal(made.images, 8);
    const skipped = made.skipped.map(({ index, error }) => [index, error.code]);
    assert.deepEqual(skipped, [[1, 'INVALID_IMAGE']]);
    assert.deepEqual(made.warnings, []);
  });

  it('keeps the inputs, outputs and metadata, in standard ONNX', async () => {
    assert.ok((await operatorsOf(made.model)).every((op) => !op.includes('.')));
    const portsOf = async (model) => {
      const session = await ortSession(model);
      const ports = [session.inputMetadata, session.outputMetadata, session.outputNames];
      await session.release();
      return ports;
    };
    assert.deepEqual(await portsOf(made.model), await portsOf(SAMPLE_MODEL));
    const original = await decodeModel(readFileSync(SAMPLE_MODEL));
    assert.deepEqual((await decodeModel(made.model)).metadata, original.metadata);
  });

  it('keeps the image exact, and dense weights too small to saturate', async () => {
    const scope = new Scope(await decodeModel(made.model));
    const first = scope.graph.nodes.find(({ op }) => op === 'QuantizeLinear');
    const steps = first.inputs.slice(1).map((name) => scope.scalar(name));
    assert.deepEqual(steps, [Math.fround(1 / 255), 0]);
    const dense = [...scope.graph.initializers.values()].filter(
      ({ type, dims }) => type === 3 && dims[1] > 1,
    );
    assert.ok(dense.length > 0);
    for (const weights of dense) assert.ok(numbersOf(weights).every((n) => Math.abs(n) <= 64));
  });

  it('stops at an abort, and closes its source', async () => {
    const controller = new AbortController();
    let isClosed = false;
    function* endless() {
      try {
        for (;;) yield SAMPLE_IMAGE;
      } finally {
        isClosed = true;
      }
    }
    const options = { signal: controller.signal, onProgress: () => controller.abort() };
    await assert.rejects(quantize(SAMPLE_MODEL, endless(), options), { code: 'ABORTED' });
    await new Promise(setImmediate);
    assert.ok(isClosed);
  });

  it('refuses too few images, and ones that cannot be read', async () => {
    await assert.rejects(quantize(SAMPLE_MODEL, copies(1)), { code: 'TOO_FEW_IMAGES' });
    await assert.rejects(quantize(SAMPLE_MODEL, copies(8, 'absent.jpg')), {
      code: 'INVALID_IMAGE',
      message: /None of the 8 images.*absent\.jpg/,
    });
    await assert.rejects(quantize(SAMPLE_MODEL, 'photos/'), { code: 'INVALID_ARGUMENT' });
  });

  it('refuses a quantised model, one with no convolutions, and fp16', async () => {
    const code = 'UNSUPPORTED_MODEL';
    await assert.rejects(quantize(made.model, copies(8)), { code, message: /already quantised/ });
    const g = new Sketch();
    g.output('y', 'float32', g.op('Relu', [g.input('x', 'float32', [1, 3, 8, 8])]));
    await assert.rejects(quantize(await g.bytes(), copies(8)), {
      code,
      message: /no convolutions/,
    });
    await assert.rejects(quantize(SAMPLE_MODEL, copies(8), { precision: 'fp16' }), {
      code: 'UNSUPPORTED_OPTION',
    });
  });
});

describe('halfbox convert --precision int8', () => {
  const scratch = scratchFolder();
  const convert = (...flags) => runCli('convert', SAMPLE_MODEL, scratch('out.onnx'), ...flags);
  function folderOf(name, count) {
    for (const part of ['images', 'labels']) mkdirSync(scratch(name, part), { recursive: true });
    for (let i = 0; i < count; i++) {
      copyFileSync(SAMPLE_IMAGE, scratch(name, 'images', `${i}.jpg`));
      writeFileSync(scratch(name, 'labels', `${i}.txt`), '0 0.27 0.33 0.2 0.27\n');
    }
    return scratch(name, 'images');
  }

  it('writes no file when it refuses', () => {
    const few = folderOf('few', 9);
    for (const [flags, message] of [
      [['--precision', 'int8'], /--calibrate.*INVALID_ARGUMENT/],
      [['--calibrate', few], /--precision int8.*INVALID_ARGUMENT/],
      [['--precision', 'int8', '--calibrate', few], /has 9.*TOO_FEW_IMAGES/],
    ]) {
      const { status, stderr } = convert(...flags);
      assert.equal(status, 1);
      assert.match(stderr, message);
      assert.ok(!existsSync(scratch('out.onnx')));
    }
  });

  it('measures the result on images that it held out', async () => {
    const flags = ['--calibrate', folderOf('ten', 10), '--annotations', scratch('ten', 'labels')];
    const { status, stdout, stderr } = convert('--precision', 'int8', ...flags, '--json');
    assert.equal(status, 0, stderr);
    const { standard, calibrationImages, heldOutImages, agreement, mAP, inferenceMs } =
      JSON.parse(stdout);
    assert.deepEqual([standard, calibrationImages, heldOutImages, mAP.images], [true, 8, 2, 2]);
    assert.deepEqual([agreement.objects, agreement.share], [6, 1]);
    assert.ok(inferenceMs.original > 0 && inferenceMs.int8 > 0);
    await findsCodes(scratch('out.onnx'));
  });
});
