const assert = require('node:assert/strict');
const { execFileSync } = require('node:child_process');
const { existsSync, mkdirSync, writeFileSync } = require('node:fs');
const { join } = require('node:path');
const { prepareModel } = require('../..');
const { checkDetectorOptions, toCompileOptions } = require('../../dist/api/options');
const { providerPath } = require('../../dist/runtime/providers/cuda-requirements');
const { scratchFolder } = require('../helpers/data');
const { operatorsOf, Sketch } = require('../helpers/graph');
const { runNode, runScript } = require('../helpers/process');
const { yolortSketch } = require('../helpers/yolort');

describe('CUDA, when a part is missing', () => {
  const scratch = scratchFolder();
  before(async function () {
    if (process.platform !== 'linux' || process.arch !== 'x64') this.skip();
    const source = join(__dirname, 'fake/driver.c');
    execFileSync('cc', ['-shared', '-fPIC', '-o', scratch('libcuda.so.1'), source]);
    // A driver that does not load hides a real one.
    mkdirSync(scratch('none'));
    writeFileSync(scratch('none/libcuda.so.1'), '');
    writeFileSync(scratch('model.onnx'), await yolortSketch().bytes());
  });

  const machine = (driver) => ({
    FAKE_DRIVER: driver ?? '',
    LD_LIBRARY_PATH: driver ? scratch() : scratch('none'),
    HALFBOX_CUDA_LIBRARY: scratch('absent.so'),
  });

  function failureOf(call, driver) {
    const model = `const model = ${JSON.stringify(scratch('model.onnx'))};`;
    const script = `${model} await ${call}.catch((e) => console.log(e.code, e.message))`;
    const { stdout } = runScript(script, machine(driver));
    assert.match(stdout, /^CUDA_UNAVAILABLE /);
    return stdout;
  }

  const detectorOn = (device) => `new halfbox.Detector(model, { device: '${device}' }).ready`;

  for (const [what, driver, device, expected] of [
    ['no driver', undefined, 'cuda', /no CUDA driver.*Install NVIDIA's driver/],
    ['an old driver', '11080 0 1 80', 'cuda', /driver is for CUDA 11.*Install NVIDIA's driver/],
    ['a driver that fails', '13000 803 0 0', 'cuda', /error 803.*nvidia-smi/],
    ['no GPU', '13000 100 0 0', 'cuda', /sees no GPU.*CUDA_VISIBLE_DEVICES/],
    ['too few GPUs', '13000 0 2 90', 'cuda:2', /no GPU 2\. Choose one from 0 to 1/],
    ['an old GPU', '13000 0 1 61', 'cuda', /capability 6\.1.*7\.5 or more/],
  ]) {
    it(`names ${what}, and the remedy`, () =>
      assert.match(failureOf(detectorOn(device), driver), expected));
  }

  it('names the library and the provider, and not a GPU that is there', () => {
    const message = failureOf(detectorOn('cuda:1'), '13000 0 2 75');
    assert.match(message, /CUDA library is not at .*absent\.so.*npm run build:cuda/);
    assert.equal(
      /provider is not installed\. Run: .*install\.js/.test(message),
      !existsSync(providerPath()),
    );
    assert.doesNotMatch(message, /driver|GPU/);
  });

  it('never falls back to the CPU, even where that is listed', () => {
    for (const providers of ["['cuda']", "['cuda', 'cpu']", "['cpu', { name: 'cuda' }]"]) {
      failureOf(`halfbox.InferenceSession.create(model, { executionProviders: ${providers} })`);
    }
  });

  it('fails each command that would run on it', () => {
    for (const [command, ...rest] of [['detect', 'photo.jpg'], ['inspect'], ['bench']]) {
      const args = ['bin/halfbox.js', command, scratch('model.onnx'), ...rest, '--device', 'cuda'];
      const { status, stderr } = runNode(args, machine());
      assert.equal(status, 1);
      assert.match(stderr, /no CUDA driver.*\[CUDA_UNAVAILABLE\]/);
    }
  });
});

describe('preparing for CUDA, which needs no GPU', () => {
  it("leaves Resize and HardSigmoid to the provider's own fp16 kernels, unless told", async () => {
    const g = new Sketch();
    const x = g.input('x', 'float16', [1, 1, 4, 4]);
    const scales = g.constant('float32', [1, 1, 1.5, 1.5]);
    g.output(
      'y',
      'float16',
      g.op('HardSigmoid', [g.op('Resize', [x, '', scales], { mode: 'linear' })]),
    );
    const operators = async (options) =>
      operatorsOf((await prepareModel(await g.bytes(), options)).model);
    const ours = ['halfbox.Resize', 'halfbox.HardSigmoid'];
    assert.deepEqual(await operators({ device: 'cpu' }), ours);
    assert.deepEqual(await operators({ device: 'cuda' }), ['Resize', 'HardSigmoid']);
    assert.deepEqual(await operators({ device: 'cuda', kernels: 'all' }), ours);
  });

  it("fuses yolort's postprocessing, and takes fp16 for 'auto'", async () => {
    const { model } = await prepareModel(await yolortSketch().bytes(), { device: 'cuda:1' });
    assert.ok((await operatorsOf(model)).includes('halfbox.Detect'));
    assert.equal(toCompileOptions(checkDetectorOptions({ device: 'cuda' })).precision, 'fp16');
  });
});
