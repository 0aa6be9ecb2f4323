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

describe('Preprocess', () => {
  it("gives the pixel values of OpenCV's cubic resize", async () => {
    for (const [height, width, newHeight, newWidth, digest] of DIGESTS) {
      const pixels = Array.from(
        { length: height * width * 3 },
        (_, i) => ((i * i * 7) % 1009) % 256,
      );
      const placement = [newHeight, newWidth, 0, 0, newHeight, newWidth];
      const planes = await run(
        'Preprocess',
        CUBIC,
        pixels,
        [height, width, 3, width * 3, 0],
        placement,
      );
      const hash = createHash('sha256').update(new Uint8Array(planes));
      assert.equal(hash.digest('hex').slice(0, 16), digest);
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
    for (const attributes of [{ interpolation: 'area' }, { ...CUBIC, antialias: 1 }])
      await assert.rejects(run('Preprocess', attributes, ...onePixel), {
        code: 'MODEL_LOAD_FAILED',
        message: /cubic/,
      });
    await assert.rejects(ourSession(await modelOf('Preprocess', {})), {
      code: 'UNSUPPORTED_MODEL',
    });
  });
});
