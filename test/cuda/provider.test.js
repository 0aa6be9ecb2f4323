// halfbox's operators on ONNX Runtime's CUDA provider, and where that puts a model's nodes.
const assert = require('node:assert/strict');
const { existsSync, readFileSync } = require('node:fs');
const { basename } = require('node:path');
const { tryLoading } = require('../../dist/cli/try-loading');
const { checkDetectorOptions, toCompileOptions } = require('../../dist/api/options');
const { jobs } = require('../../dist/loader/jobs');
const { modelPath } = require('../helpers/corpus');
const { needsCuda } = require('../helpers/cuda');
const { scratchFolder } = require('../helpers/data');
const { infoOf, noisyImage, withDetector } = require('../helpers/detect');
const { operatorsOf, runOurs, Sketch } = require('../helpers/graph');
const { SAMPLE_MODEL } = require('../helpers/sample');
const { assertSameTensor, noise, tensor } = require('../helpers/tensors');

// With the CPU refused, a node that the provider did not take fails the load.
const ON_GPU = {
  kernels: 'all',
  executionProviders: ['cuda'],
  extra: { session: { disable_cpu_ep_fallback: '1' } },
};

function oneNode(op, feeds, outputType, moreInputs = () => [], attributes = {}) {
  const g = new Sketch();
  const inputs = Object.entries(feeds).map(([name, { type, dims }]) => g.input(name, type, dims));
  return g.output('y', outputType, g.op(op, [...inputs, ...moreInputs(g)], attributes)).bytes();
}

async function assertAsOnCpu(op, feeds, ...rest) {
  const model = await oneNode(op, feeds, ...rest);
  const { y } = await runOurs(model, feeds, { kernels: 'all' });
  assert.ok(y.size > 0);
  assertSameTensor((await runOurs(model, feeds, ON_GPU)).y, y);
}

/** The network input itself is read as the head, so that only halfbox's kernels compute. */
async function assertDetectsAsOnCpu(type, channels, interpolation) {
  const g = new Sketch();
  const networkInput = g.input('image', type, [1, channels, 32, 32]);
  const dims = [1, 8, 128 * channels];
  g.output('head', type, g.op('Reshape', [networkInput, g.int64(dims)]), dims);
  const options = {
    family: { input: { interpolation }, head: { layout: 'columns', normalised: true } },
    precision: type === 'float16' ? 'fp16' : 'fp32',
  };
  const detectOn = (device) =>
    withDetector(g.bytes(), { ...options, device }, async (detector) => {
      assert.equal((await detector.ready).device, device);
      const calls = [{}, { classes: [1], multiLabel: true }, { scoreThreshold: 1 }].map(
        (selection) => detector.detect(noisyImage(50, 41), selection),
      );
      return (await Promise.all(calls)).map(({ detections }) => detections);
    });
  const expected = await detectOn('cpu');
  assert.ok(expected[1].length > 0);
  assert.deepEqual(await detectOn('cuda:0'), expected);
}

describe('the CUDA provider', function () {
  this.timeout(300_000);
  const scratch = scratchFolder();
  needsCuda();

  for (const type of ['float32', 'float16']) {
    it(`runs the activations and Resize as the CPU does, in ${type}`, async () => {
      const feeds = { x: noise(type, [2, 3, 40, 56]) };
      await assertAsOnCpu('HardSigmoid', feeds, type);
      await assertAsOnCpu('HardSwish', feeds, type);
      const scales = (g) => ['', g.constant('float32', [1, 2, 2, 0.7])];
      for (const mode of ['nearest', 'linear'])
        await assertAsOnCpu('Resize', feeds, type, scales, { mode });
    });

    it(`runs both forms of NMS as the CPU does, in ${type}`, async () => {
      const feeds = {
        boxes: noise(type, [2, 900, 4], 1, [0, 300]),
        scores: noise(type, [2, 5, 900], 2, [0, 1]),
        limit: tensor('int64', [50]),
        iou: tensor('float32', [0.45]),
        score: tensor('float32', [0.25]),
      };
      await assertAsOnCpu('NonMaxSuppression', feeds, 'int64');
      const ids = tensor(
        'int64',
        Array.from({ length: 1800 }, (_, i) => i % 3),
      );
      await assertAsOnCpu('halfbox.NonMaxSuppression', { ...feeds, ids }, 'int64');
    });

    it(`takes pixels to detections as the CPU does, in ${type}`, async () => {
      for (const interpolation of ['linear', 'cubic', 'nearest', 'area'])
        await assertDetectsAsOnCpu(type, 3, interpolation);
      await assertDetectsAsOnCpu(type, 1, 'linear');
    });
  }

  it('keeps the network of a detector, which computes in fp16 by default', async () => {
    const { arithmetic, warnings } = await infoOf(SAMPLE_MODEL, { device: 'cuda' });
    assert.deepEqual([arithmetic, warnings], ['fp16', []]);
  });

  const REAL = ['yolort-v5n-e2e-half', 'yolov5n', 'yolov8n', 'yolo26n', 'yolox-nano'];
  for (const model of [SAMPLE_MODEL, ...REAL.map(modelPath)]) {
    it(`copies nothing between the devices inside ${basename(model)}`, async function () {
      if (!existsSync(model)) this.skip();
      const options = toCompileOptions(checkDetectorOptions({ device: 'cuda' }));
      await tryLoading(await jobs.compile(model, options), 'cuda', scratch('placed.onnx'));
      const operators = await operatorsOf(readFileSync(scratch('placed.onnx')));
      assert.ok(operators.includes('halfbox.Detect'));
      assert.deepEqual(
        operators.filter((op) => op.startsWith('Memcpy')),
        [],
      );
    });
  }
});
