// Real models and photos, against what their own projects' Python code gives.
const assert = require('node:assert/strict');
const { readFileSync } = require('node:fs');
const { prepareModel } = require('..');
const { decodeModel } = require('../dist/onnx/io/decode');
const { readDetect } = require('../dist/onnx/detect-node');
const { DataType } = require('../dist/onnx/ir');
const { Scope } = require('../dist/onnx/scope');
const { asExpected, assertMatches, HALF, QUANTISED } = require('./helpers/boxes');
const { CORPUS, corpus, needs } = require('./helpers/data');
const { withDetector } = require('./helpers/detect');
const { runOurs, runOrt } = require('./helpers/graph');
const { itOnEachSet } = require('./helpers/instruction-sets');
const {
  HALVES,
  itReproducesTheCorpus,
  modelPath,
  photoPath,
  planesOf,
  referenceOf,
  reproduces,
  SINGLE,
} = require('./helpers/corpus');

describe('the corpus', () => {
  needs(CORPUS);

  itReproducesTheCorpus();

  for (const name of ['yolov8n-int8-ort', 'yolov8n-int8-nncf']) {
    it(`${name} runs in int8, and finds the original's confident boxes`, async () => {
      const { images } = referenceOf('yolov8n');
      await withDetector(modelPath(name), {}, async (detector) => {
        assert.equal((await detector.ready).arithmetic, 'int8');
        for (const photo of ['bus.jpg', 'zidane.jpg']) {
          const { detections } = await detector.detect(photoPath(photo));
          assertMatches(detections, images[photo], 0.25, QUANTISED, photo);
        }
      });
    });
  }

  itOnEachSet('yolort-v5n-e2e-half-torch113 does so on all our kernels', () =>
    reproduces('yolort-v5n-e2e-half-torch113', { precision: 'fp16', kernels: 'all' }, HALF),
  );

  it("it does so on the file's own postprocessing too", () =>
    reproduces('yolort-v5n-e2e-half-torch113', { precision: 'fp16', kernels: 'none' }, HALF));

  it("yolort-v5n-e2e-half gives fp32's 9 boxes where ONNX Runtime gives 21", async () => {
    const photo = corpus('coco/images/000000000139.jpg');
    const detect = (name, precision) =>
      withDetector(modelPath(name), { precision }, async (d) => (await d.detect(photo)).detections);
    const single = asExpected(await detect('yolort-v5n-e2e', 'fp32'));
    assert.equal(single.length, 9);
    assertMatches(
      await detect('yolort-v5n-e2e-half', 'fp16'),
      single,
      0.25,
      { ...HALF, margin: 0 },
      'fp16',
    );

    const feeds = { image: await planesOf(photo, 'float16') };
    assert.deepEqual((await runOurs(modelPath('yolort-v5n-e2e-half'), feeds)).label.dims, [9]);
    assert.ok((await runOrt(modelPath('yolort-v5n-e2e-half'), feeds)).label.dims[0] > 9);
  });

  for (const name of [...SINGLE, ...HALVES].filter((model) => model.startsWith('yolort'))) {
    it(`${name}, prepared for fp16, has Detect between its last Convs and its outputs`, async () => {
      const { graph: original } = await decodeModel(readFileSync(modelPath(name)));
      const scope = new Scope(
        await decodeModel((await prepareModel(modelPath(name), { precision: 'fp16' })).model),
      );
      const ports = (graph) => [...graph.inputs, ...graph.outputs].map(({ source }) => source);
      assert.deepEqual(ports(scope.graph), ports(original));
      const [detect, ...others] = new Set(
        scope.graph.outputs.map((output) => scope.producer(output.name)),
      );
      assert.deepEqual([detect.op, others], ['Detect', []]);
      const heads = readDetect(detect).heads.map((head) => [
        scope.producer(head).op,
        scope.type(head),
      ]);
      assert.deepEqual(heads, Array(3).fill(['Conv', DataType.float16]));
    });
  }
});
