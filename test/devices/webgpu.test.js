const assert = require('node:assert/strict');
const { writeFileSync } = require('node:fs');
const { tryLoading } = require('../../dist/cli/try-loading');
const { runtimeVersion } = require('../../dist/runtime/library');
const { prepareModel } = require('../..');
const { itRunsSmallNetworksAsTheCpu } = require('../helpers/as-on-cpu');
const { runOnBoth, saveModels } = require('../helpers/both-packages');
const { scratchFolder } = require('../helpers/data');
const { infoOf } = require('../helpers/detect');
const { ourSession, Sketch } = require('../helpers/graph');
const { needsLavapipe } = require('../helpers/lavapipe');
const { runCli, runScript } = require('../helpers/process');
const { numbers, tensor } = require('../helpers/tensors');
const { yolov8 } = require('../helpers/yolo-heads');

/** Runtime 1.24 leaves most of WebGPU's nodes out of its list. */
const itPlaces = runtimeVersion().startsWith('1.24.') ? it.skip : it;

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

  itRunsSmallNetworksAsTheCpu('webgpu');

  it('computes in the precision that is asked for, and by default in fp16', async () => {
    for (const [precision, arithmetic] of [
      ['fp32', 'fp32'],
      ['auto', 'fp16'],
    ])
      assert.equal(
        (await infoOf(yolov8(), { device: 'webgpu', precision })).arithmetic,
        arithmetic,
      );
  });

  itPlaces("keeps opset 22's MaxPool on the device", async () => {
    const g = new Sketch(22);
    const x = g.input('x', 'float32', [1, 4, 8, 8]);
    g.output('y', 'float32', g.op('MaxPool', [x], { kernel_shape: [3, 3] }));
    const { model } = await prepareModel(await g.bytes(), { device: 'webgpu' });
    const placed = await tryLoading({ bytes: model }, 'webgpu');
    assert.equal(placed.find(({ op }) => op === 'MaxPool').provider, 'WebGpuExecutionProvider');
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

  it('does not ask an older runtime, which would not survive it, when there is no adapter', () => {
    const { stdout, status } = runScript(
      `require('./dist/runtime/library').runtimeMinorVersion = () => 27;
      const load = (device) => new halfbox.Detector(${JSON.stringify(scratch('model.onnx'))}, { device }).ready;
      console.log((await load('auto')).device, await load('webgpu').catch(({ message }) => message));`,
      { VK_ICD_FILENAMES: scratch('absent.json') },
    );
    assert.equal(status, 0);
    assert.match(stdout, /^cpu .*Vulkan has no adapter\.\n$/);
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
