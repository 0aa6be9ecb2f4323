const assert = require('node:assert/strict');
const { once } = require('node:events');
const { rmSync, writeFileSync } = require('node:fs');
const { getInstructionSet } = require('../..');
const { callNative } = require('../../dist/runtime/addon');
const { scratchFolder } = require('../helpers/data');
const { infoOf, withDetector } = require('../helpers/detect');
const { Sketch } = require('../helpers/graph');
const { network } = require('../helpers/networks');

const FP16 = { family: { head: { layout: 'columns' } }, precision: 'fp16', scoreThreshold: 0.01 };
const hasOwnConvolution = () => ['avx2', 'avx512'].includes(getInstructionSet());
const grey = (value) => ({ data: new Uint8Array(8 * 8 * 3).fill(value), width: 8, height: 8 });

const decoded = (g, head, boxes) =>
  g.op('Mul', [
    g.op('Reshape', [head, g.constant('int64', [1, 5, boxes])]),
    g.constant('float32', [1 / 8]),
  ]);

/** One box, whose score is the image's brightness. A white image passes 65,504 on the way. */
function brightness() {
  const g = new Sketch();
  const filled = (value, dims) =>
    g.constant('float32', Array(dims.reduce((a, b) => a * b)).fill(value), dims);
  const image = g.input('image', 'float32', [1, 3, 8, 8]);
  const large = g.op('Relu', [g.op('Conv', [image, filled(2 ** 9, [1, 3, 8, 8])])]);
  const weights = g.constant('float32', [0, 0, 0, 0, 2 ** -14], [5, 1, 1, 1]);
  const head = g.op('Conv', [large, weights, g.constant('float32', [32, 32, 32, 32, 0])]);
  return g.output('y', 'float32', decoded(g, head, 1), [1, 5, 1]).bytes();
}

const scoreOn = async (detector, image) => (await detector.detect(image)).detections[0].score;

describe("a detector's arithmetic", () => {
  const folder = scratchFolder();

  it('is int16 for a wide network in fp16 where that is faster, and else as its precision', async () => {
    const wide = (n, image) => {
      const [x] = n.conv(n.conv(n.conv(image, 64), 64), 5, { kernelSize: 1, activation: 'none' });
      return [decoded(n.g, x, 64)];
    };
    const arithmeticWith = async (options) =>
      (await infoOf(network('float32', wide, [1, 3, 8, 8]).bytes(), { ...FP16, ...options }))
        .arithmetic;
    assert.equal(await arithmeticWith({ precision: 'fp32' }), 'fp32');
    assert.equal(await arithmeticWith({ precision: 'auto' }), 'fp32');
    if (process.arch !== 'x64') return;
    const isFast = callNative((native) => native.hasFastInt16(getInstructionSet()));
    assert.equal(await arithmeticWith({}), isFast ? 'int16' : 'fp32');
    assert.equal(await arithmeticWith({ kernels: 'none' }), 'fp32');
  });

  it('goes back to fp32, with a warning, when a value is too large for fp16', async function () {
    if (!hasOwnConvolution()) this.skip();
    await withDetector(brightness(), FP16, async (detector) => {
      assert.equal((await scoreOn(detector, grey(51))).toFixed(3), '0.150');
      const warned = once(process, 'warning');
      const scores = await Promise.all([255, 255, 85].map((v) => scoreOn(detector, grey(v))));
      assert.deepEqual(
        scores.map((score) => score.toFixed(5)),
        ['0.75000', '0.75000', '0.25000'],
      );
      assert.equal((await warned)[0].code, 'HALFBOX_FP16_OVERFLOW');
    });
  });

  it('refuses such a value once the file has gone, and still serves other images', async function () {
    if (!hasOwnConvolution()) this.skip();
    const path = folder('bright.onnx');
    writeFileSync(path, await brightness());
    await withDetector(path, FP16, async (detector) => {
      await detector.ready;
      rmSync(path);
      await assert.rejects(detector.detect(grey(255)), {
        code: 'RUN_FAILED',
        message: /precision: 'fp32'/,
      });
      assert.equal((await scoreOn(detector, grey(51))).toFixed(2), '0.15');
    });
  });
});
