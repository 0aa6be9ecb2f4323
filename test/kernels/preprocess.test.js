// No file may hold this private operator, so it is loaded as a compiled detector is.
const assert = require('node:assert/strict');
const { createHash } = require('node:crypto');
const { float, floats } = require('../../dist/onnx/build');
const { DataType } = require('../../dist/onnx/ir');
const { storedTensor } = require('../../dist/onnx/stored-tensor');
const { Session } = require('../../dist/runtime/session');
const { LOG_ONLY_FATAL, toSessionSetup } = require('../../dist/runtime/settings');
const { ourSession, Sketch } = require('../helpers/graph');
const { itOnEachSet } = require('../helpers/instruction-sets');

// Sizes before and after, and the digest of OpenCV's INTER_CUBIC: test/reference/letterbox.py.
const DIGESTS = [
  [37, 53, 64, 91, '03ecd394dc7a4938'],
  [120, 90, 47, 35, '418682fe67fe9f2d'],
  [64, 96, 32, 48, '89577ca1c04cf93a'],
  [90, 150, 30, 50, 'f3c877f7f62c7320'],
  [1, 1, 9, 20, '5d3dcdc26c303ec6'],
  [300, 7, 64, 1, 'a0dcb9781c4bddff'],
];
// The same for INTER_AREA, for INTER_NEAREST, and for INTER_LINEAR after RGB2GRAY.
const MORE_DIGESTS = [
  [37, 53, 64, 91, '37d34cf2325e0efc', '5c3fefea288adf9a', '8a894bc8f920435b'],
  [120, 90, 47, 35, '5561d3e9c51abe42', '95251107de4c1b85', '602e0c6cab1e3740'],
  [64, 96, 32, 48, 'e0f8903e2681b2d7', '0ce06352d37ffa9f', '6da015ce31f78311'],
  [90, 150, 30, 50, '532128e055619861', 'caf7c7ccd8d1c644', '2890f7cb13b76847'],
  [1, 1, 9, 20, '5d3dcdc26c303ec6', '5d3dcdc26c303ec6', '2cf28a65cc32778d'],
  [300, 7, 64, 1, 'e167c2ef5b5eefbb', 'b9f44cb7acf468b6', '1a997254f3832890'],
  [32, 24, 8, 12, '03b779bf425e36fe', 'cbcfbf739eef512e', 'c3cfb14c40a4614a'],
  [40, 30, 20, 45, 'ede8738ddf08b9e5', 'e1938ad1bde2509f', '3dd8ced7d66747a0'],
  [98, 8, 2, 4, '8b06d4e92824746a', '8fb24707ddd94a53', '57465f1b83fbba1e'],
];
const INPUTS = Object.entries({ pixels: 'uint8', format: 'int64', placement: 'int64' });
const CUBIC = { interpolation: 'cubic' };

function modelOf(op, attributes) {
  const g = new Sketch();
  const inputs = INPUTS.map(([name, type]) => g.input(name, type));
  const plain = { mean: floats([0, 0, 0]), std: floats([1, 1, 1]), padding: float(114) };
  return g
    .output('planes', 'float32', g.op(`halfbox.${op}`, inputs, { ...plain, ...attributes }))
    .bytes();
}

async function run(op, attributes, ...values) {
  const setup = toSessionSetup(
    { logSeverityLevel: LOG_ONLY_FATAL, intraOpNumThreads: 1 },
    'detector',
  );
  const session = await Session.load({ bytes: await modelOf(op, attributes) }, setup, 1);
  const feeds = INPUTS.map(([name, typeName], i) => {
    const [type, dims] = [DataType[typeName], [values[i].length]];
    return { name, type, dims, data: storedTensor(type, dims, values[i]).bytes };
  });
  try {
    return [...new Float32Array((await session.run(feeds, ['planes'])).outputs[0].data)];
  } finally {
    await session.release();
  }
}

async function digestOf(attributes, [height, width, newHeight, newWidth], reversed = 0) {
  const pixels = Array.from({ length: height * width * 3 }, (_, i) => ((i * i * 7) % 1009) % 256);
  const format = [height, width, 3, width * 3, reversed];
  const placement = [newHeight, newWidth, 0, 0, newHeight, newWidth];
  const planes = await run('Preprocess', attributes, pixels, format, placement);
  return createHash('sha256').update(new Uint8Array(planes)).digest('hex').slice(0, 16);
}

describe('Preprocess', () => {
  it("gives the pixel values of OpenCV's cubic resize", async () => {
    for (const sizes of DIGESTS) assert.equal(await digestOf(CUBIC, sizes), sizes[4]);
  });

  itOnEachSet("gives the pixel values of OpenCV's area and nearest resizes", async () => {
    for (const sizes of MORE_DIGESTS) {
      assert.equal(await digestOf({ interpolation: 'area' }, sizes), sizes[4]);
      assert.equal(await digestOf({ interpolation: 'nearest' }, sizes), sizes[5]);
    }
  });

  it('shrinks by area, and is linear once a side grows', async () => {
    for (const sizes of MORE_DIGESTS) {
      const grows = sizes[2] > sizes[0] || sizes[3] > sizes[1];
      const expected = grows ? await digestOf({}, sizes) : sizes[4];
      assert.equal(await digestOf({ interpolation: 'area-or-linear' }, sizes), expected);
    }
  });

  itOnEachSet("gives one plane of OpenCV's grey, from either order of bytes", async () => {
    for (const sizes of MORE_DIGESTS) {
      assert.equal(await digestOf({ grey_of: 'rgb' }, sizes), sizes[6]);
      assert.equal(await digestOf({ grey_of: 'bgr' }, sizes, 1), sizes[6]);
    }
  });

  const colours = { mean: floats([0, 10, 14]), std: floats([1, 2, 4]), zero_padding: 1 };
  const onePixel = [
    [10, 20, 30, 99],
    [1, 1, 4, 4, 1],
    [2, 2, 1, 0, 1, 1],
  ];

  itOnEachSet('pads with zero after normalising, under every filter', async () => {
    for (const filter of [{}, { antialias: 1 }, { unrounded: 1 }, CUBIC]) {
      const planes = await run('Preprocess', { ...colours, ...filter }, ...onePixel);
      assert.deepEqual(planes, [0, 0, 30, 0, 0, 0, 5, 0, 0, 0, -1, 0]);
    }
  });

  it('leaves the meaning of Letterbox as it is', async () => {
    const ramp = [
      [0, 255, 10],
      [1, 3, 1, 3, 0],
      [2, 8, 0, 0, 1, 8],
    ];
    assert.deepEqual(
      await run('Letterbox', { ...CUBIC, zero_padding: 1 }, ...ramp),
      await run('Letterbox', {}, ...ramp),
    );
  });

  it('refuses a filter that it lacks, and any file that holds it', async () => {
    for (const attributes of [{ interpolation: 'lanczos' }, { ...CUBIC, antialias: 1 }])
      await assert.rejects(run('Preprocess', attributes, ...onePixel), {
        code: 'MODEL_LOAD_FAILED',
        message: /interpolation/,
      });
    await assert.rejects(ourSession(await modelOf('Preprocess', {})), {
      code: 'UNSUPPORTED_MODEL',
    });
  });
});
