const assert = require('node:assert/strict');
const { Detector } = require('../..');
const { infoOf, withDetector } = require('../helpers/detect');
const { itOnEachSet } = require('../helpers/instruction-sets');
const { blank, brief, rawHeadModel } = require('../helpers/raw-heads');

const NAMES = { metadata: { names: "{0: 'cat', 1: 'dog'}" } };
// The first two overlap with an IoU of 0.6.
const PROPOSALS = [
  [20, 32, 16, 16, 0.9, 0.6],
  [24, 32, 16, 16, 0.8, 0.1],
  [60, 24, 20, 8, 0.1, 0.5],
  [20, 32, 16, 16, 0.0, 0.4],
  [40, 40, 4, 4, 0.25, 0.2],
];
const BEST = ['cat', 0.9, 12, 24, 28, 40];
const NEIGHBOUR = ['cat', 0.8, 16, 24, 32, 40];
const CLIPPED = ['dog', 0.5, 50, 20, 64, 28];
const HIDDEN = ['dog', 0.4, 12, 24, 28, 40];

const v8 = (options) => rawHeadModel('yolov8', PROPOSALS, { ...NAMES, ...options });
const v5 = (objectness = 1) =>
  rawHeadModel(
    'yolov5',
    PROPOSALS.map((p) => p.toSpliced(4, 0, objectness)),
    NAMES,
  );

const found = async (detector, options, image = blank()) =>
  (await detector.detect(image, options)).detections.map(brief);

describe('Detector', () => {
  itOnEachSet("suppresses as each family's own Python code does", async () => {
    await withDetector(v8(), {}, async (d) =>
      assert.deepEqual(await found(d), [BEST, NEIGHBOUR, CLIPPED, HIDDEN]),
    );
    await withDetector(v5(), {}, async (d) =>
      assert.deepEqual(await found(d), [BEST, CLIPPED, HIDDEN]),
    );
    await withDetector(v5(0.5), {}, async (d) =>
      assert.deepEqual(await found(d), [BEST.with(1, 0.45)]),
    );
  });

  it("takes selection options per call, over the constructor's", () =>
    withDetector(v8(), { iouThreshold: 0.5, classes: ['cat', 1] }, async (d) => {
      assert.deepEqual(await found(d), [BEST, CLIPPED, HIDDEN]);
      assert.deepEqual(await found(d, { iouThreshold: 0.7, maxDetections: 2 }), [BEST, NEIGHBOUR]);
      assert.deepEqual(await found(d, { scoreThreshold: 0.5 }), [BEST]);
      assert.deepEqual(await found(d, { classAgnostic: true, scoreThreshold: undefined }), [
        BEST,
        CLIPPED,
      ]);
      assert.deepEqual(await found(d, { multiLabel: true }), [BEST, HIDDEN.with(1, 0.6), CLIPPED]);
      assert.deepEqual(
        await found(d, { classes: ['dog'], classAgnostic: true, maxDetections: 2 }),
        [CLIPPED, HIDDEN],
      );
      assert.deepEqual(await found(d, { classes: [] }), []);
      assert.equal((await found(d, { scoreThreshold: 0.2, maxDetections: Infinity })).length, 4);
    }));

  it('undoes the letterbox as each family does, when the padding is odd', async () => {
    // 128 × 62 shrinks to 64 × 31, with 16 rows above it and 17 below.
    const top = async (model) =>
      withDetector(model, {}, async (d) => (await found(d, {}, blank(128, 62)))[0]);
    assert.deepEqual(await top(v8()), ['cat', 0.9, 24, 16, 56, 48]);
    assert.deepEqual(await top(v5()), ['cat', 0.9, 24, 15, 56, 47]);
  });

  it('describes the model, and reports sizes and timings', () =>
    withDetector(v8({ size: [64, 128], type: 'float16' }), { precision: 'fp16' }, async (d) => {
      const { instructionSet, warnings, ...info } = await d.ready;
      assert.match(warnings[0], /Only its shapes suggest yolov8/);
      assert.match(instructionSet, /^(avx512|avx2|neon|scalar)$/);
      assert.deepEqual(info, {
        family: 'yolov8',
        task: 'detect',
        labels: ['cat', 'dog'],
        inputSize: { width: 128, height: 64 },
        precision: 'fp16',
        arithmetic: 'fp32',
        device: 'cpu',
        batchSize: 1,
        fixedOptions: [],
        changes: [],
      });
      const { width, height, timings } = await d.detect(blank(10000, 10));
      assert.deepEqual([width, height], [10000, 10]);
      assert.deepEqual(Object.keys(timings), ['queue', 'decode', 'inference', 'total']);
      assert.ok(timings.inference > 0 && timings.total >= timings.inference + timings.decode);
    }));

  it('runs a half file in fp32 unless told otherwise', async () => {
    assert.equal((await infoOf(v8({ type: 'float16' }))).precision, 'fp32');
  });

  it('reports a failed load from detect, with no unhandled rejection', async () => {
    const detector = new Detector('no such model.onnx');
    await assert.rejects(detector.detect(blank()), { code: 'FILE_NOT_FOUND' });
    await detector.close();
  });

  it('finishes earlier calls on close, and refuses later ones', async () => {
    const detector = new Detector(await v8());
    const calls = [0.85, 0.45].map((scoreThreshold) => found(detector, { scoreThreshold }));
    const closing = detector[Symbol.asyncDispose]();
    await assert.rejects(detector.detect(blank()), { code: 'CLOSED' });
    await Promise.all([closing, detector.close()]);
    assert.deepEqual(await Promise.all(calls), [[BEST], [BEST, NEIGHBOUR, CLIPPED]]);
  });

  it('refuses options that it cannot honour, with a code', async () => {
    for (const [options, code] of [
      [{ precision: 'int8' }, 'INVALID_ARGUMENT'],
      [{ threads: 0 }, 'INVALID_ARGUMENT'],
      [{ labels: ['one'] }, 'INVALID_ARGUMENT'],
      [{ classes: ['bird'] }, 'INVALID_ARGUMENT'],
      [{ family: 'resnet' }, 'INVALID_ARGUMENT'],
      [{ family: {} }, 'INVALID_ARGUMENT'],
      [{ inputSize: { width: 32, height: 32 } }, 'UNSUPPORTED_OPTION'],
      [{ device: 'cuda:x' }, 'INVALID_ARGUMENT'],
      [null, 'INVALID_ARGUMENT'],
    ]) {
      await assert.rejects(infoOf(v8(), options), { name: 'HalfboxError', code });
    }
    await withDetector(v8(), {}, async (d) => {
      for (const [options, code] of [
        [{ scoreThreshold: 25 }, 'INVALID_ARGUMENT'],
        [{ iouThreshold: '0.5' }, 'INVALID_ARGUMENT'],
        [{ maxDetections: 1.5 }, 'INVALID_ARGUMENT'],
        [{ classes: [2] }, 'INVALID_ARGUMENT'],
        [{ classes: 'cat' }, 'INVALID_ARGUMENT'],
        [{ tile: 'yes' }, 'INVALID_ARGUMENT'],
        [{ signal: AbortSignal.abort() }, 'ABORTED'],
      ]) {
        await assert.rejects(d.detect(blank(), options), { name: 'HalfboxError', code });
      }
    });
  });
});
