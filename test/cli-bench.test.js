const assert = require('node:assert/strict');
const { writeFileSync } = require('node:fs');
const ort = require('onnxruntime-node');
const { checkDetectorOptions, toCompileOptions } = require('../dist/api/options');
const { percentiles } = require('../dist/base/percentiles');
const { agreementOf } = require('../dist/cli/bench/agreement');
const { inFormOf } = require('../dist/cli/bench/baseline-input');
const { BaselinePipeline } = require('../dist/cli/bench/baseline-pipeline');
const { remarksOn } = require('../dist/cli/bench/report');
const { toPixels } = require('../dist/image/pixels');
const { inWorker } = require('../dist/loader/client');
const { scratchFolder } = require('./helpers/data');
const { noisyImage } = require('./helpers/detect');
const { runCli } = require('./helpers/process');
const { rawHeadModel } = require('./helpers/raw-heads');
const { TaskSketch } = require('./helpers/task-heads');
const { ALL_CELLS, CLASSES } = require('./helpers/yolo-heads');
const { yolortSketch } = require('./helpers/yolort');

describe('halfbox bench', () => {
  const scratch = scratchFolder();
  const bench = (...args) => runCli('bench', '--runs', '1', ...args);
  before(async () => {
    const metadata = { names: "['a', 'b']" };
    writeFileSync(
      scratch('v8.onnx'),
      await rawHeadModel('yolov8', [[32, 32, 16, 8, 0, 0.9]], { metadata }),
    );
    writeFileSync(
      scratch('half.onnx'),
      await yolortSketch({ type: 'float16', fixed: [32, 32] }).bytes(),
    );
    writeFileSync(scratch('broken.jpg'), 'not an image');
  });

  it("measures every kernel beside ONNX Runtime's, once their outputs agree", () => {
    const { results, threads } = JSON.parse(bench('--json').stdout);
    assert.equal(threads, 1);
    assert.deepEqual(
      [...new Set(results.map(({ workload }) => workload.split(',')[0]))],
      ['NMS', 'Resize', 'HardSigmoid'],
    );
    assert.equal(new Set(results.map(({ workload, precision }) => workload + precision)).size, 16);
    for (const result of results) {
      const copying = { stockMs: result.stockMs, ...result.copyingFeeds };
      for (const { stockMs, halfboxMs, speedup } of [result, copying, result.insideRuntime]) {
        assert.ok([stockMs, halfboxMs, result.limitMs].every((ms) => ms > 0 && ms < 60_000));
        assert.equal(speedup > 1, halfboxMs < stockMs);
      }
    }
  });

  it('prints a table for the chosen work', () =>
    assert.match(
      bench('--only', 'hardsigmoid').stdout,
      /speed-up +copying feeds +inside runtime\n[^]*\nHardSigmoid.* fp16 .*× .*× .*×\n/,
    ));

  it('measures a model beside the baseline pipeline, and compares their boxes', () => {
    const { family, results, remarks } = JSON.parse(bench(scratch('v8.onnx'), '--json').stdout);
    assert.equal(family, 'yolov8');
    assert.deepEqual(
      results.map(({ pipeline, precision }) => precision ?? pipeline),
      ['stock', 'fp32', 'fp16'],
    );
    for (const { stages, speedup, agreement, peakMegabytes, eventLoopDelay } of results) {
      assert.deepEqual(Object.keys(stages), ['decode', 'inference', 'other', 'total']);
      assert.equal(speedup > 1, stages.total.p50 < results[0].stages.total.p50);
      assert.ok(stages.total.p50 >= stages.inference.p50 && stages.inference.p50 > 0);
      assert.deepEqual(agreement, { matched: 1, of: 1 });
      assert.ok(peakMegabytes > 10 && eventLoopDelay.p99 > 0);
    }
    assert.equal(results[0].speedup, 1);
    assert.match(remarks[0], /^fp16 is (not )?faster/);
  });

  it('gives the baseline a repaired copy of a file that it refuses, and says so', () =>
    assert.match(
      bench(scratch('half.onnx'), '--precision', 'fp16').stdout,
      /baseline +halfbox fp16\n[^]*refuses this file/,
    ));

  it('fails with a code for a bad image or flag', () => {
    assert.match(bench(scratch('v8.onnx'), scratch('broken.jpg')).stderr, /INVALID_IMAGE/);
    assert.match(bench(scratch('v8.onnx'), '--kernels').stderr, /INVALID_ARGUMENT/);
  });

  it('says plainly when fp16 is not faster, and takes percentiles by rank', () => {
    const verdict = (speedup) =>
      remarksOn({
        family: 'yolov8',
        results: [
          { precision: 'fp32', speedup: 2 },
          { precision: 'fp16', speedup },
        ],
      })[0];
    assert.match(verdict(2.04), /not faster/);
    assert.match(verdict(3), /is faster.*1\.50 times/);
    assert.deepEqual(percentiles(Array.from({ length: 200 }, (_, i) => 200 - i)), {
      p50: 100,
      p99: 198,
    });
  });
});

describe('the baseline pipeline', () => {
  it('gives each image of a batch the boxes that it has alone', async () => {
    const g = new TaskSketch();
    const model = await g.ending(g.ultralyticsHead(), [4 + CLASSES, ALL_CELLS.length]).bytes();
    const options = toCompileOptions(checkDetectorOptions({ family: 'yolov8' }));
    const { plan } = await inWorker('compile', model, options);
    const baseline = new BaselinePipeline(await ort.InferenceSession.create(model), plan);
    const images = [noisyImage(96, 64), noisyImage(50, 41), noisyImage(200, 90)].map(toPixels);
    const together = await baseline.detectBatch(images);
    for (const [item, image] of images.entries()) {
      const { boxes } = await baseline.detect(image);
      assert.ok(boxes.length > 0);
      assert.deepEqual(agreementOf([{ boxes }], [together[item]], -1), {
        matched: boxes.length,
        of: boxes.length,
      });
    }
  });

  it('lays out each image of a batch for an input with its channels last', () => {
    const port = { type: 'uint8', shape: [3, 'height', 'width', 3] };
    const planes = Float32Array.from({ length: 18 }, (_, i) => i);
    const { data } = inFormOf(port, planes, { width: 2, height: 1 }, 'rgb', 2);
    assert.deepEqual([...data], [0, 2, 4, 1, 3, 5, 6, 8, 10, 7, 9, 11, 0, 2, 4, 1, 3, 5]);
  });
});
