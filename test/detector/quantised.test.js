// A quantised detector on halfbox's kernels, against the same file on ONNX Runtime's.
const assert = require('node:assert/strict');
const { getInstructionSet } = require('../..');
const { checkDetectorOptions, toCompileOptions } = require('../../dist/api/options');
const { jobs } = require('../../dist/loader/jobs');
const { cpu } = require('../../dist/runtime/providers/cpu');
const { asExpected, assertMatches, EXACT } = require('../helpers/boxes');
const { noisyImage, withDetector } = require('../helpers/detect');
const { operatorsOf } = require('../helpers/graph');
const { QuantisedLayers } = require('../helpers/quantised-networks');
const { YoloSketch } = require('../helpers/yolo-heads');

/** Its weights are small, so that the runtime's own kernels cannot saturate. */
function quantisedYolo(style) {
  const g = new YoloSketch();
  const n = new QuantisedLayers(g, { weights: 'small', perChannel: true, ...style });
  const steps = [g.constant('float32', 1 / 255), g.constant('uint8', 0)];
  const levels = new Map([[1, n.round({ name: g.image, channels: 3 }, steps)]]);
  for (const stride of [2, 4, 8, 16, 32])
    levels.set(stride, n.conv(levels.get(stride / 2), 16, { stride: 2, activation: 'none' }));
  g.layer = (stride, channels) =>
    n.conv(levels.get(stride), channels, { side: 1, activation: 'none' }).name;
  return g.output('y', 'float32', g.ultralyticsHead(), [1, 7, 126]).bytes();
}

describe('a quantised detector', () => {
  for (const [format, style] of [
    ['QDQ', { everywhere: true }],
    ['QOperator', { fused: true }],
  ]) {
    it(`in ${format} gives the runtime's boxes at any threshold`, async () => {
      const [model, image] = [await quantisedYolo(style), noisyImage(90, 50)];
      const found = (kernels) =>
        withDetector(model, { family: 'yolov8', kernels, iouThreshold: 1 }, async (detector) => {
          assert.equal((await detector.ready).arithmetic, 'int8');
          const results = [0, 0.6, 0.999].map((scoreThreshold) =>
            detector.detect(image, { scoreThreshold }),
          );
          return (await Promise.all(results)).map(({ detections }) => detections);
        });
      const [actual, expected] = [await found('auto'), await found('none')];
      const [all, some, none] = expected.map(({ length }) => length);
      assert.ok(all > some && some > 0 && none === 0, `${all}, ${some} and ${none} boxes`);
      expected.forEach((list, i) => assertMatches(actual[i], asExpected(list), 0, EXACT, format));
    });

    it(`in ${format} has only bytes from its pixels to its head`, async function () {
      if (!cpu.ownConvolutionOn.includes(getInstructionSet())) this.skip();
      const options = toCompileOptions(
        checkDetectorOptions({ family: 'yolov8' }),
        getInstructionSet(),
      );
      const { bytes } = await jobs.compile({ bytes: await quantisedYolo(style) }, options);
      const operators = new Set((await operatorsOf(bytes)).filter((op) => op !== 'Constant'));
      const expected = ['ByteLetterbox', 'FirstQuantisedConv', 'QuantisedConv', 'BlockedDetect'];
      assert.deepEqual(
        [...operators],
        expected.map((op) => `halfbox.${op}`),
      );
    });
  }
});
