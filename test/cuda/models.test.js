// Whole models on CUDA, at the tolerances that hold on the CPU.
const assert = require('node:assert/strict');
const { basename } = require('node:path');
const { assertBestAsOnCpu, itRunsSmallNetworksAsTheCpu } = require('../helpers/as-on-cpu');
const { asExpected, assertMatches, EXACT, HALF, QUANTISED } = require('../helpers/boxes');
const { itReproducesTheCorpus, modelPath, photoPath } = require('../helpers/corpus');
const tasks = require('../helpers/corpus-tasks');
const { needsCuda } = require('../helpers/cuda');
const { CORPUS, corpus, needs } = require('../helpers/data');
const { withDetector } = require('../helpers/detect');
const { runCli } = require('../helpers/process');
const { EXPORTS, sketchOf } = require('../helpers/raw-families');
const { AS_IT_IS, IMAGE } = require('../helpers/raw-levels');
const { assertFindsCodes, SAMPLE_IMAGE, SAMPLE_MODEL } = require('../helpers/sample');

const device = 'cuda';
const PRECISIONS = ['fp32', 'fp16'];
/** What was given to `npm run check:cuda`. */
const given = JSON.parse(process.env.HALFBOX_CHECK_CUDA ?? '{ "models": [] }');

describe('models on CUDA', function () {
  this.timeout(300_000);
  needsCuda();

  for (const precision of PRECISIONS) {
    it(`finds the sample's codes in ${precision}`, () =>
      withDetector(SAMPLE_MODEL, { device, precision }, async (detector) =>
        assertFindsCodes((await detector.detect(SAMPLE_IMAGE)).detections),
      ));
  }

  it('detects from the command line', () => {
    const { stdout, stderr } = runCli('detect', SAMPLE_MODEL, SAMPLE_IMAGE, '--device', device);
    assert.equal(stdout.match(/QR code/g)?.length, 3, stdout + stderr);
  });

  itRunsSmallNetworksAsTheCpu(device);

  for (const [name, each] of Object.entries(EXPORTS)) {
    it(`decodes the raw levels of ${name} as the CPU does`, () => {
      const family = { extends: each.family, input: AS_IT_IS, head: each.head };
      const options = { device, precision: 'fp32', family };
      // Random weights leave near ties at the last place.
      return assertBestAsOnCpu(sketchOf(each).bytes(), options, { ...EXACT, margin: 1e-4 }, IMAGE);
    });
  }

  for (const model of given.models) {
    for (const precision of PRECISIONS) {
      it(`${basename(model)} in ${precision} finds what it does on the CPU in fp32`, async () => {
        const scoreThreshold = 0.25;
        const detect = (options) =>
          withDetector(model, options, async (detector) => {
            const { arithmetic, fixedOptions } = await detector.ready;
            const chosen = fixedOptions.includes('scoreThreshold') ? {} : { scoreThreshold };
            return { arithmetic, ...(await detector.detect(given.image, chosen)) };
          });
        const { arithmetic, detections } = await detect({ precision: 'fp32' });
        assert.ok(detections.length > 0, 'It finds nothing in this photo. Give another --image.');
        const inFloats = precision === 'fp32' ? EXACT : HALF;
        const tolerance = arithmetic === 'int8' ? QUANTISED : inFloats;
        const found = (await detect({ device, precision })).detections;
        assertMatches(found, asExpected(detections), scoreThreshold, tolerance, 'the photo');
      });
    }
  }

  describe('from the corpus:', () => {
    needs(CORPUS);
    itReproducesTheCorpus({ device });

    it('the command line finds people and a bus with yolort in fp16', () => {
      const model = modelPath('yolort-v5n-e2e-half');
      const { stdout, stderr } = runCli('detect', model, photoPath('bus.jpg'), '--device', device);
      assert.match(stdout + stderr, /person[^]*bus/);
    });
  });

  describe("from the corpus's other tasks:", () => {
    needs(corpus('tasks'));

    for (const [name, , photos] of tasks.TASK_MODELS) {
      for (const precision of PRECISIONS) {
        it(`${name} in ${precision} finds what Ultralytics does`, () => {
          const most = precision === 'fp32' ? tasks.FAIR : tasks.FAIR_IN_FP16;
          const options = { device, precision, fullDecode: true };
          return withDetector(tasks.taskModel(name), options, (detector) =>
            tasks.compareWithUltralytics(detector, name, most, photos),
          );
        });
      }
    }
  });
});
