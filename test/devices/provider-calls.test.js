// The providers whose hardware or system is not here, as far as the call that adds each.
const assert = require('node:assert/strict');
const { execFileSync } = require('node:child_process');
const { copyFileSync, writeFileSync } = require('node:fs');
const { join } = require('node:path');
const { prepareModel } = require('../..');
const { checkDetectorOptions, toCompileOptions } = require('../../dist/api/options');
const { inWorker } = require('../../dist/loader/client');
const { decodeModel } = require('../../dist/onnx/io/decode');
const { runtimeLibraryPath } = require('../../dist/runtime/library');
const { arithmeticOn, poorFitOf } = require('../../dist/runtime/placement');
const { chooseDevice } = require('../../dist/runtime/providers/device');
const { scratchFolder } = require('../helpers/data');
const { infoOf } = require('../helpers/detect');
const { operatorsOf, Sketch } = require('../helpers/graph');
const { runScript } = require('../helpers/process');
const { segment } = require('../helpers/task-heads');
const { yolov8 } = require('../helpers/yolo-heads');

const isLinuxX64 = process.platform === 'linux' && process.arch === 'x64';

(isLinuxX64 ? describe : describe.skip)('providers, on a runtime that records their calls', () => {
  const scratch = scratchFolder();
  before(async () => {
    const compile = (source, name) =>
      execFileSync('cc', [
        '-shared',
        '-fPIC',
        '-o',
        scratch(name),
        join(__dirname, source),
        '-ldl',
      ]);
    compile('recording-runtime.c', 'runtime.so');
    compile('../cuda/fake/driver.c', 'libcuda.so.1');
    copyFileSync(scratch('libcuda.so.1'), scratch('DirectML.dll'));
    for (const name of ['cuda', 'tensorrt'])
      writeFileSync(scratch(`libonnxruntime_providers_${name}.so`), '');
    writeFileSync(scratch('model.onnx'), await yolov8());
  });

  /** Gives the lines that the calls and the script print. */
  function linesOf(body, driver = '13000 0 2 80') {
    const { stdout, stderr } = runScript(
      `require('./test/helpers/small-models');
      require('./dist/runtime/library').runtimeLibraryPath = () => ${JSON.stringify(scratch('runtime.so'))};
      const model = ${JSON.stringify(scratch('model.onnx'))};
      const session = (...executionProviders) => halfbox.InferenceSession.create(model, { executionProviders });
      const detector = (device, precision) => new halfbox.Detector(model, { device, precision }).ready;
      ${body}`,
      { REAL_RUNTIME: runtimeLibraryPath(), LD_LIBRARY_PATH: scratch(), FAKE_DRIVER: driver },
    );
    assert.equal(stderr, '');
    return stdout.trim().split('\n');
  }

  it("adds a session's providers in their order, with their options", () => {
    const lines = linesOf(`
      await session('cpu', { name: 'coreml', coreMlFlags: 33 }, { name: 'dml', deviceId: 2 });
      await session('dml', 'coreml');
      await session({ name: 'tensorrt', deviceId: 1 }, 'cuda');`);
    assert.deepEqual(lines, [
      ...['coreml 33', 'dml 2', 'dml 0', 'coreml 0'],
      ...['device_id 1', 'tensorrt 0', 'device_id 0', 'use_tf32 1', 'cuda 0'],
    ]);
  });

  it('asks for fp16 for a detector, and reports that the CPU was left to do the work', () => {
    const lines = linesOf(`
      await detector('tensorrt:1');
      await detector('tensorrt', 'fp32');
      await detector('dml:3', 'fp32');
      const { device, precision, arithmetic, warnings } = await detector('coreml');
      console.log(device, precision, arithmetic, /convolutions to the CPU/.test(warnings.at(-1)));`);
    assert.deepEqual(lines, [
      ...['device_id 1', 'trt_fp16_enable 1', 'tensorrt 0', 'device_id 0', 'tensorrt 0'],
      ...['dml 3', 'coreml 24', 'coreml fp16 fp32 true'],
    ]);
  });

  it("passes over missing and idle devices for 'auto', and names what TensorRT lacks", () => {
    const lines = linesOf(
      `console.log('chose', (await detector('auto')).device);
      await detector('tensorrt').catch(({ code, message }) => console.log(code, JSON.stringify(message)));`,
      '13000 100 0 0',
    );
    assert.equal(lines[0], 'coreml 24');
    assert.equal(lines.at(-2), 'chose cpu');
    assert.match(lines.at(-1), /^DEVICE_UNAVAILABLE .*TensorRT.*sees no GPU/);
  });
});

describe('devices, with no GPU', () => {
  it('names a device that this system cannot have, and the remedy', async () => {
    const device = process.platform === 'darwin' ? 'dml' : 'coreml';
    await assert.rejects(infoOf(yolov8(), { device }), {
      code: 'DEVICE_UNAVAILABLE',
      message: /is for (macOS|Windows)\. Use the device 'auto'/,
    });
    await assert.rejects(infoOf(yolov8(), { device: 'webgpu:1' }), { code: 'INVALID_ARGUMENT' });
  });

  async function compiled(model, options) {
    const settings = toCompileOptions(checkDetectorOptions(options), 'avx2');
    const { bytes, plan } = await inWorker('compile', await model, settings);
    return { plan, graph: (await decodeModel(bytes)).graph };
  }

  for (const device of ['webgpu', 'coreml', 'dml', 'tensorrt']) {
    it(`keeps the network standard for ${device}, and gives Detect its fp16 outputs`, async () => {
      const { graph, plan } = await compiled(segment(), { device });
      const ours = graph.nodes.filter(({ domain }) => domain === 'halfbox');
      assert.deepEqual(
        ours.map(({ op }) => op),
        ['Letterbox', 'DetectExtras', 'Masks'],
      );
      assert.equal(plan.precision, 'fp16');
      assert.ok(!graph.nodes.some(({ op }) => op === 'Cast'));
    });
  }

  it("fixes a dynamic model's shape, unless rect is asked for", async () => {
    const model = await decodeModel(await yolov8());
    model.graph.inputs = [{ name: 'images', type: 1, dims: [undefined, 3, undefined, undefined] }];
    const bytes = Object.assign(new Sketch(), { model }).bytes();
    const options = { device: 'coreml', family: 'yolov8', inputSize: { width: 96, height: 64 } };
    const dimsOf = async (more) =>
      (await compiled(bytes, { ...options, ...more })).graph.valueInfo.find(
        ({ name }) => name === 'images',
      ).dims;
    assert.deepEqual(await dimsOf({}), [1, 3, 64, 96]);
    assert.deepEqual((await dimsOf({ rect: true })).slice(2), [undefined, undefined]);
  });

  it('leaves an old Upsample to the provider', async () => {
    const g = new Sketch(9);
    const inputs = [g.input('x', 'float32', [1, 1, 4, 4]), g.constant('float32', [1, 1, 2, 2])];
    g.output('y', 'float32', g.op('Upsample', inputs, { mode: 'linear' }));
    const operators = async (device) =>
      operatorsOf((await prepareModel(await g.bytes(), { device, legacyResize: 'pytorch' })).model);
    assert.deepEqual(await operators('cpu'), ['halfbox.Resize']);
    assert.deepEqual(await operators('webgpu'), ['Constant', 'Resize']);
  });

  it('reports int8 only where the provider computes in it', () => {
    const { provider } = chooseDevice('webgpu');
    const on = (name) => arithmeticOn(provider, [{ provider: name, op: 'Conv' }], 'int8');
    assert.deepEqual([on('WebGpuExecutionProvider'), on('CPUExecutionProvider')], ['fp32', 'int8']);
    assert.match(poorFitOf(provider, [], 'int8'), /quantised model in fp32/);
    assert.equal(poorFitOf(provider, [], 'fp16'), undefined);
  });
});
