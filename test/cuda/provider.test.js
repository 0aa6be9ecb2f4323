// The whole path through ONNX Runtime's CUDA provider. It counts as skipped where a part is missing.
const assert = require('node:assert/strict');
const { readFileSync } = require('node:fs');
const { tryLoading } = require('../../dist/cli/try-loading');
const { checkDetectorOptions, toCompileOptions } = require('../../dist/api/options');
const { jobs } = require('../../dist/loader/jobs');
const { assertFindsAll, HALF, within } = require('../helpers/boxes');
const { CORPUS, corpus, needs, scratchFolder } = require('../helpers/data');
const { noisyImage, withDetector } = require('../helpers/detect');
const { operatorsOf, ourSession, runOurs, Sketch } = require('../helpers/graph');
const { runCli } = require('../helpers/process');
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

describe('the CUDA provider', function () {
  this.timeout(300_000);
  before(async function () {
    const model = await oneNode('HardSigmoid', { x: noise('float32', [1]) }, 'float32');
    try {
      await (await ourSession(model, ON_GPU)).release();
    } catch (error) {
      if (error.code !== 'CUDA_UNAVAILABLE') throw error;
      this.skip();
    }
  });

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
      // The network input itself is read as the head, so that only halfbox's kernels compute.
      const g = new Sketch();
      const networkInput = g.input('image', type, [1, 3, 32, 32]);
      g.output('head', type, g.op('Reshape', [networkInput, g.int64([1, 8, 384])]), [1, 8, 384]);
      const options = {
        family: { head: { layout: 'columns', normalised: true } },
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
    });
  }

  describe('placing nodes', () => {
    needs(CORPUS);
    const scratch = scratchFolder();

    for (const name of ['yolort-v5n-e2e-half', 'yolov5n', 'yolov8n', 'yolo26n', 'yolox-nano']) {
      it(`copies nothing between the devices inside ${name}`, async () => {
        const options = toCompileOptions(checkDetectorOptions({ device: 'cuda' }));
        const compiled = await jobs.compile(corpus('models', `${name}.onnx`), options);
        await tryLoading(compiled, 'cuda', scratch('placed.onnx'));
        const operators = await operatorsOf(readFileSync(scratch('placed.onnx')));
        assert.ok(operators.includes('halfbox.Detect'));
        assert.deepEqual(
          operators.filter((op) => op.startsWith('Memcpy')),
          [],
        );
      });
    }
  });

  describe('with real models', () => {
    needs(CORPUS);
    const photoPath = (name) => corpus('images', name);

    for (const [name, precision] of [
      ['yolort-v5n-e2e-half-torch113', 'fp16'],
      ['yolort-v5n-e2e', 'fp32'],
      ['yolov5n', 'fp16'],
      ['yolov8n', 'fp16'],
      ['yolov8n', 'fp32'],
      ['yolo26n', 'fp32'],
      ['picodet-xs-320-nms', 'fp32'],
    ]) {
      it(`${name} in ${precision} gives the reference boxes`, () => {
        const reference = JSON.parse(readFileSync(corpus('expected', `${name}.json`), 'utf8'));
        const { scoreThreshold, iouThreshold, images } = reference;
        const options = {
          device: 'cuda',
          precision,
          scoreThreshold,
          iouThreshold: iouThreshold ?? undefined,
        };
        // cuDNN chooses among algorithms that round in their own ways.
        const tolerance = precision === 'fp16' ? HALF : within(0.1, 1e-3, 1e-3);
        return withDetector(corpus('models', `${name}.onnx`), options, (detector) =>
          assertFindsAll(detector, images, photoPath, scoreThreshold, tolerance),
        );
      });
    }

    it('detects from the command line', () => {
      const model = corpus('models', 'yolort-v5n-e2e-half.onnx');
      const { stdout } = runCli('detect', model, photoPath('bus.jpg'), '--device', 'cuda');
      assert.match(stdout, /person[^]*bus/);
    });
  });
});
