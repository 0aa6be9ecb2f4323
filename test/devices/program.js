// A program for onnxruntime-node. Given a package's name, it prints what each of its steps gives.
const { readFileSync } = require('node:fs');
const { join } = require('node:path');

const [name, folder, part] = process.argv.slice(2);
const { env, InferenceSession, listSupportedBackends, Tensor } = require(name);

const path = (file) => join(folder, file);
const bytes = (file) => readFileSync(path(file));

let warnings = 0;
process.removeAllListeners('warning').on('warning', () => warnings++);
console.warn = () => warnings++;

/** Every model gives y = x + w. */
async function add(model, options = {}) {
  warnings = 0;
  try {
    const session = await InferenceSession.create(model, options);
    const { y } = await session.run({ x: new Tensor('float32', [10, 20, 30, 40]) });
    await session.release();
    return { y: [...y.data], warnings };
  } catch ({ message }) {
    return message.includes('no available backend found') ? 'no backend' : 'refused';
  }
}

const on = (...executionProviders) => add(path('add.onnx'), { executionProviders });
const weighted = (model, ...externalData) => add(model, { externalData });

const PARTS = {
  async general() {
    env.logLevel = 'fatal';
    const backends = listSupportedBackends();
    const absent = ['coreml', 'dml'].find((each) => !backends.some(({ name }) => name === each));
    const saved = path(`${name}.ort`);
    const data = new Uint8Array(Float32Array.of(9, 5, 6, 7, 8).buffer).subarray(4);
    const borrowing = { session: { use_ort_model_bytes_directly: '1' } };
    return {
      backends,
      versions: { ...env.versions },
      fallback: await on(absent, 'cpu'),
      fallbackFromEntries: await on({ name: 'cpu' }, { name: absent, deviceId: 1 }, 'wasm'),
      onlyAbsent: await on(absent),
      onlyUnknown: await on('wasm', 'qnn'),
      saving: await add(path('add.onnx'), { optimizedModelFilePath: saved }),
      ortFile: await add(saved),
      ortBytes: await add(readFileSync(saved)),
      ortBytesBorrowed: await add(readFileSync(saved), { extra: borrowing }),
      ortDamaged: await add(readFileSync(saved).subarray(0, 40)),
      weightsOfBytes: await weighted(bytes('external.onnx'), { path: 'w.bin', data }),
      weightsOverFile: await weighted(path('external.onnx'), { path: 'w.bin', data }),
      weightsMisnamed: await weighted(bytes('external.onnx'), { path: 'other.bin', data }),
      weightsTooShort: await weighted(bytes('external.onnx'), {
        path: 'w.bin',
        data: data.subarray(4),
      }),
      weightsUnused: await weighted(bytes('add.onnx'), { path: 'w.bin', data }),
      weightsMalformed: await weighted(bytes('external.onnx'), { path: 'w.bin' }),
    };
  },

  async webgpu() {
    env.logLevel = 'fatal';
    const options = {
      preferredLayout: 'NCHW',
      validationMode: 'full',
      forceCpuNodeNames: ['a', 'b'],
    };
    return {
      plain: await on('webgpu'),
      withOptions: await on('cpu', { name: 'webgpu', ...options }),
      afterAbsent: await on('coreml', 'webgpu', 'cpu'),
      unknownOption: await on({ name: 'webgpu', speed: 'high' }),
      badValue: await on({ name: 'webgpu', preferredLayout: 'CHWN' }),
    };
  },
};

PARTS[part]().then((results) => console.log(JSON.stringify(results)));
