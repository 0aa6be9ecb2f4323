const assert = require('node:assert/strict');
const { createHash } = require('node:crypto');
const { float, floats } = require('../../dist/onnx/build');
const { ourSession, sessionCache, Sketch } = require('../helpers/graph');
const { itOnEachSet } = require('../helpers/instruction-sets');
const { numbers, tensor } = require('../helpers/tensors');

// Sizes before and after, and digests of OpenCV's and Pillow's levels: test/reference/letterbox.py.
const DIGESTS = [
  [37, 53, 64, 91, '6275eb1b2b1d5ee1', 'daf9fbdaaad6d563'],
  [120, 90, 47, 35, '515df3932d6dbe74', '0db346248c7849d9'],
  [64, 96, 32, 48, 'e0f8903e2681b2d7', '4b3034694568c701'],
  [90, 150, 30, 50, 'f3c877f7f62c7320', '0844d68b62f02b6f'],
  [1, 1, 9, 20, '5d3dcdc26c303ec6', '5d3dcdc26c303ec6'],
  [300, 7, 64, 1, '01a0eea060fce372', '6ab9a67b956f395e'],
];

describe('Letterbox', () => {
  const cached = sessionCache();

  async function letterbox(
    pixels,
    format,
    placement,
    { mean = [0, 0, 0], std = [1, 1, 1], antialias = 0, unrounded = 0 } = {},
  ) {
    const session = await cached([mean, std, antialias, unrounded], async () => {
      const g = new Sketch();
      const inputs = [
        g.input('pixels', 'uint8'),
        g.input('format', 'int64'),
        g.input('placement', 'int64'),
      ];
      const attributes = {
        mean: floats(mean),
        std: floats(std),
        padding: float(114),
        antialias,
        unrounded,
      };
      const [single, half] = g.multi('halfbox.Letterbox', inputs, 2, attributes);
      return ourSession(
        await g.output('single', 'float32', single).output('half', 'float16', half).bytes(),
      );
    });
    const { single, half } = await session.run({
      pixels: tensor('uint8', pixels),
      format: tensor('int64', format),
      placement: tensor('int64', placement),
    });
    assert.deepEqual(numbers(half), numbers(single));
    return numbers(single);
  }

  itOnEachSet("gives OpenCV's levels exactly, or with antialias Pillow's", async () => {
    for (const [height, width, newHeight, newWidth, ...digests] of DIGESTS) {
      const pixels = Array.from(
        { length: height * width * 3 },
        (_, i) => ((i * i * 7) % 1009) % 256,
      );
      const placement = [newHeight, newWidth, 0, 0, newHeight, newWidth];
      for (const [antialias, digest] of digests.entries()) {
        const levels = await letterbox(pixels, [height, width, 3, width * 3, 0], placement, {
          antialias,
        });
        const hash = createHash('sha256').update(new Uint8Array(levels));
        assert.equal(hash.digest('hex').slice(0, 16), digest);
      }
    }
  });

  itOnEachSet('pads, reverses channels, ignores the fourth and normalises', async () => {
    for (const antialias of [0, 1]) {
      const attributes = { mean: [0, 10, 14], std: [1, 2, 4], antialias };
      const planes = await letterbox(
        [10, 20, 30, 99],
        [1, 1, 4, 4, 1],
        [2, 2, 1, 0, 1, 1],
        attributes,
      );
      assert.deepEqual(planes, [114, 114, 30, 114, 52, 52, 5, 52, 25, 25, -1, 25]);
    }
  });

  itOnEachSet('does not round the pixel values when told so', async () => {
    const planes = await letterbox([0, 1], [1, 2, 1, 2, 0], [1, 5, 0, 1, 1, 4], { unrounded: 1 });
    assert.deepEqual(planes.slice(0, 5), [114, 0, 0.25, 0.75, 1]);
  });

  it('refuses attributes that would make every value infinite or NaN', async () => {
    for (const fault of [
      { std: floats([1, 0, 1]) },
      { mean: floats([NaN, 0, 0]) },
      { padding: float(Infinity) },
    ]) {
      const g = new Sketch();
      const inputs = [
        g.input('pixels', 'uint8'),
        g.input('format', 'int64'),
        g.input('placement', 'int64'),
      ];
      const attributes = { mean: floats([0, 0, 0]), std: floats([1, 1, 1]), ...fault };
      g.output('y', 'float32', g.op('halfbox.Letterbox', inputs, attributes));
      const message = new RegExp(`${Object.keys(fault)} must`);
      await assert.rejects(ourSession(await g.bytes()), { code: 'MODEL_LOAD_FAILED', message });
    }
  });

  it('refuses a format that reaches past the pixels', async () => {
    const refused = (message) => ({ code: 'RUN_FAILED', message });
    await assert.rejects(
      letterbox([1, 2, 3], [2, 1, 3, 3, 0], [1, 1, 0, 0, 1, 1]),
      refused(/needs 6 bytes/),
    );
    await assert.rejects(
      letterbox([1, 2, 3], [1, 1], [1, 1, 0, 0, 1, 1]),
      refused(/format must have 5/),
    );
  });
});
