const assert = require('node:assert/strict');
const { writeFileSync } = require('node:fs');
const { tryLoading } = require('../../dist/cli/try-loading');
const { runtimeVersion } = require('../../dist/runtime/library');
const { prepareModel } = require('../..');
const { runOnBoth, saveModels } = require('../helpers/both-packages');
const { assertMatches, edges, EXACT, within } = require('../helpers/boxes');
const { scratchFolder } = require('../helpers/data');
const { infoOf, noisyImage, withDetector } = require('../helpers/detect');
const { ourSession, Sketch } = require('../helpers/graph');
const { needsLavapipe } = require('../helpers/lavapipe');
const { runCli, runScript } = require('../helpers/process');
const { obb, pose, segment } = require('../helpers/task-heads');
const { numbers, tensor } = require('../helpers/tensors');
const { HEIGHT, WIDTH, yolov8 } = require('../helpers/yolo-heads');
const { yolortSketch } = require('../helpers/yolort');

const IMAGE = noisyImage(WIDTH, HEIGHT);
const BEST = { scoreThreshold: 0.01, iouThreshold: 1, maxDetections: 20 };

/** Runtime 1.24 leaves most of WebGPU's nodes out of its list. */
const itPlaces = runtimeVersion().startsWith('1.24.') ? it.skip : it;

const detect = (model, options) =>
  withDetector(model, { ...BEST, ...options }, async (detector) => ({
    info: await detector.ready,
    ...(await detector.detect(IMAGE)),
  }));

const asExpected = (detections) => detections.map((each) => ({ ...each, box: edges(each) }));

/** Every number in a detection, with a mask as its area. */
const numbersIn = (value) =>
  ArrayBuffer.isView(value)
    ? [value.reduce((sum, byte) => sum + byte, 0)]
    : Object.values(value).flatMap((each) => (typeof each === 'object' ? numbersIn(each) : each));

describe('WebGPU, on a software adapter', () => {
  needsLavapipe();
  const scratch = scratchFolder();
  before(async () => {
    await saveModels(scratch);
    writeFileSync(scratch('model.onnx'), await yolov8());
  });

  it("gives one program onnxruntime-node's results", () => {
    const sum = { y: [11, 22, 33, 44], warnings: 0 };
    assert.deepEqual(runOnBoth(scratch, 'webgpu'), {
      plain: sum,
      withOptions: sum,
      afterAbsent: { ...sum, warnings: 1 },
      unknownOption: 'refused',
      badValue: 'refused',
    });
  });

  it('runs several sessions at once, which share one device', async () => {
    const options = { executionProviders: ['webgpu'] };
    const sessions = await Promise.all(
      [1, 2, 3].map(() => ourSession(scratch('add.onnx'), options)),
    );
    const runs = Array.from({ length: 150 }, (_, i) =>
      sessions[i % 3].run({ x: tensor('float32', [i, i, i, i]) }),
    );
    (await Promise.all(runs)).forEach(({ y }, i) =>
      assert.deepEqual(numbers(y), [i + 1, i + 2, i + 3, i + 4]),
    );
    await Promise.all(sessions.map((session) => session.release()));
  });

  it("finds the CPU's boxes, in fp32 and by default in fp16", async () => {
    const expected = asExpected((await detect(yolov8())).detections);
    const least = expected.at(-1).score;
    for (const [precision, arithmetic, tolerance] of [
      ['fp32', 'fp32', EXACT],
      ['auto', 'fp16', within(0.5, 2e-3, 2e-3)],
    ]) {
      const { info, detections } = await detect(yolov8(), { device: 'webgpu', precision });
      assert.deepEqual([info.device, info.arithmetic], ['webgpu', arithmetic]);
      assertMatches(detections, expected, least, tolerance, precision);
    }
  });

  for (const [model, field] of [
    [segment, 'mask'],
    [pose, 'keypoints'],
    [obb, 'rotated'],
  ]) {
    it(`gives the CPU's ${field}`, async () => {
      const [best] = (await detect(model())).detections;
      assert.ok(best[field]);
      for (const [precision, share] of [
        ['fp32', 1e-3],
        ['fp16', 2e-2],
      ]) {
        const { detections } = await detect(model(), { device: 'webgpu', precision });
        const wanted = numbersIn(best[field]);
        const isTwin = (found) =>
          numbersIn(found[field]).every(
            (value, i) =>
              value === wanted[i] ||
              Math.abs(value - wanted[i]) <= share * Math.max(1, Math.abs(wanted[i])),
          );
        assert.ok(detections.some(isTwin), precision);
      }
    });
  }

  itPlaces("keeps opset 22's MaxPool on the device", async () => {
    const g = new Sketch(22);
    const x = g.input('x', 'float32', [1, 4, 8, 8]);
    g.output('y', 'float32', g.op('MaxPool', [x], { kernel_shape: [3, 3] }));
    const { model } = await prepareModel(await g.bytes(), { device: 'webgpu' });
    const placed = await tryLoading({ bytes: model }, 'webgpu');
    assert.equal(placed.find(({ op }) => op === 'MaxPool').provider, 'WebGpuExecutionProvider');
  });

  it("finds the CPU's boxes with a graph that resizes the image itself", async () => {
    const model = await yolortSketch({ preprocess: 32 }).bytes();
    const expected = asExpected((await detect(model)).detections);
    const { detections } = await detect(model, { device: 'webgpu', precision: 'fp32' });
    assertMatches(detections, expected, expected.at(-1).score, EXACT, 'yolort');
  });

  it('falls back to fp32 on an adapter without fp16, unless fp16 is asked for', () => {
    const { stdout } = runScript(`
      require('./dist/runtime/survey').hasFp16 = async () => false;
      const load = (precision) =>
        new halfbox.Detector(${JSON.stringify(scratch('model.onnx'))}, { device: 'webgpu', precision }).ready;
      console.log((await load('auto')).arithmetic, await load('fp16').catch(({ code }) => code));`);
    assert.equal(stdout, 'fp32 DEVICE_UNAVAILABLE\n');
  });

  it("is passed over by 'auto', which takes it once the adapter looks real", async () => {
    assert.equal((await infoOf(yolov8(), { device: 'auto' })).device, 'cpu');
    const { stdout } = runScript(`
      require('./dist/runtime/providers/webgpu').webgpu.listAdapters = async () => [{ isSoftware: false }];
      const model = ${JSON.stringify(scratch('model.onnx'))};
      console.log((await new halfbox.Detector(model, { device: 'auto' }).ready).device);`);
    assert.equal(stdout, 'webgpu\n');
  });

  it('names the remedy when there is no adapter', () => {
    const { stdout } = runScript(
      `const model = ${JSON.stringify(scratch('model.onnx'))};
      const report = ({ code, message }) => console.log(code, message.trim());
      await new halfbox.Detector(model, { device: 'webgpu' }).ready.catch(report);
      await halfbox.InferenceSession.create(model, { executionProviders: ['webgpu', 'cpu'] }).catch(report);`,
      { VK_ICD_FILENAMES: scratch('absent.json') },
    );
    assert.equal(stdout.match(/^DEVICE_UNAVAILABLE .*a Vulkan driver/gm)?.length, 2, stdout);
  });

  it('is listed by halfbox devices', () => {
    const { auto, devices } = JSON.parse(runCli('devices', '--json').stdout);
    const found = Object.fromEntries(devices.map((each) => [each.device, each]));
    assert.deepEqual([found.webgpu.status, found.webgpu.fp16], ['software', true]);
    assert.match(found.webgpu.adapters[0].name, /llvmpipe/);
    assert.deepEqual([found.cpu.status, found.coreml.status], ['ready', 'absent']);
    assert.notEqual(auto, 'webgpu');
  });

  itPlaces('has the whole network, as halfbox inspect shows', () => {
    const { stdout } = runCli('inspect', scratch('model.onnx'), '--device', 'webgpu');
    assert.match(stdout, /detector's graph, which computes in fp16/);
    assert.match(stdout, /^ {2}webgpu: \d+ nodes \(.*\d+ Conv/m);
    assert.match(stdout, /^ {2}cpu: 2 nodes \(1 halfbox\.\w+, 1 halfbox\.\w+\)/m);
  });
});
