// Real models and photos, against what their own projects' Python code gives.
const assert = require('node:assert/strict');
const { readdirSync, readFileSync } = require('node:fs');
const { prepareModel } = require('..');
const { decodeModel } = require('../dist/onnx/io/decode');
const { readDetect } = require('../dist/onnx/detect-node');
const { DataType } = require('../dist/onnx/ir');
const { Scope } = require('../dist/onnx/scope');
const { assertMatches, edges, EXACT, HALF, QUANTISED } = require('./helpers/boxes');
const { CORPUS, corpus, needs } = require('./helpers/data');
const { withDetector } = require('./helpers/detect');
const { runOurs, runOrt } = require('./helpers/graph');
const { itOnEachSet } = require('./helpers/instruction-sets');
const { HALVES, modelPath, photoPath, planesOf, reproduces, SINGLE } = require('./helpers/corpus');

describe('the corpus', () => {
  needs(CORPUS);

  for (const name of [...SINGLE, ...HALVES]) {
    for (const precision of ['fp32', 'fp16']) {
      if (name === 'yolox-nano' && precision === 'fp16') continue;
      // These references were made on square network inputs.
      const exact = precision === 'fp32' && SINGLE.includes(name);
      it(`${name} in ${precision} gives the reference boxes${exact ? ' to 0.01 px' : ''}`, () =>
        reproduces(name, { precision, rect: false }, exact ? EXACT : HALF));
    }
  }

  // On zidane.jpg two overlapping ties score 0.008 apart, and fp16 lets the other one win NMS.
  it("yolox-nano in fp16 gives fp32's boxes ahead of NMS", async () => {
    const candidates = (precision) =>
      withDetector(
        modelPath('yolox-nano'),
        { precision, scoreThreshold: 0.25, iouThreshold: 1 },
        (d) =>
          Promise.all(readdirSync(corpus('images')).map((photo) => d.detect(photoPath(photo)))),
      );
    const [single, half] = [await candidates('fp32'), await candidates('fp16')];
    single.forEach(({ detections }, i) => {
      const expected = detections.map((found) => ({ ...found, box: edges(found) }));
      assertMatches(half[i].detections, expected, 0.25, HALF, `photo ${i}`);
    });
  });

  for (const name of ['yolov8n-int8-ort', 'yolov8n-int8-nncf']) {
    it(`${name} runs in int8, and finds the original's confident boxes`, async () => {
      const { images } = JSON.parse(readFileSync(corpus('expected/yolov8n.json')));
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
    const single = (await detect('yolort-v5n-e2e', 'fp32')).map((found) => ({
      ...found,
      box: edges(found),
    }));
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
