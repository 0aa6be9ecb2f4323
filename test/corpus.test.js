// Real models and photos, against what their own projects' Python code gives.
const assert = require('node:assert/strict');
const { readFileSync } = require('node:fs');
const { prepareModel } = require('..');
const { decodeModel } = require('../dist/graph/io/decode');
const { readDetect } = require('../dist/graph/detect-node');
const { DataType } = require('../dist/graph/ir');
const { Scope } = require('../dist/graph/scope');
const { CORPUS, corpus, needs } = require('./helpers/data');
const { infoOf, withDetector } = require('./helpers/detect');
const { runOurs, runStock } = require('./helpers/graph');
const { itOnEachSet } = require('./helpers/instruction-sets');
const { assertSameTensor, noise, tensor } = require('./helpers/tensors');
const { decodeImage } = require('../dist/image/decode');

const modelPath = (name) => corpus('models', `${name}.onnx`);
const edges = ({ box }) => [box.x1, box.y1, box.x2, box.y2];

function iou(a, b) {
  const overlap = (i) => Math.max(0, Math.min(a[i + 2], b[i + 2]) - Math.max(a[i], b[i]));
  const area = (box) => (box[2] - box[0]) * (box[3] - box[1]);
  return (overlap(0) * overlap(1)) / (area(a) + area(b) - overlap(0) * overlap(1));
}

// The references are rounded to a thousandth of a pixel.
const EXACT = {
  score: 1e-4,
  sameBox: (a, b) => a.every((edge, i) => Math.abs(edge - b[i]) <= 0.01),
  margin: 0,
};
const HALF = { score: 0.03, sameBox: (a, b) => iou(a, b) >= 0.9, margin: 0.03 };

/** Pairs the boxes one to one. Only a box within `margin` of the threshold may come or go. */
function assertMatches(detections, expected, threshold, { score, sameBox, margin }, where) {
  const unpaired = new Set(detections);
  for (const wanted of expected) {
    const twin = [...unpaired].find(
      (found) =>
        found.classId === wanted.classId &&
        Math.abs(found.score - wanted.score) <= score &&
        sameBox(edges(found), wanted.box),
    );
    assert.ok(
      unpaired.delete(twin) || wanted.score < threshold + margin,
      `${where} lacks ${JSON.stringify(wanted)}`,
    );
  }
  for (const extra of unpaired)
    assert.ok(extra.score < threshold + margin, `${where} has ${JSON.stringify(extra)}`);
}

function reproduces(name, options, tolerance) {
  const { scoreThreshold, iouThreshold, images } = JSON.parse(
    readFileSync(corpus('expected', `${name}.json`), 'utf8'),
  );
  assert.equal(Object.keys(images).length, 11);
  return withDetector(
    modelPath(name),
    { ...options, scoreThreshold, iouThreshold },
    async (detector) => {
      for (const [photo, listed] of Object.entries(images)) {
        const { detections, width, height } = await detector.detect(corpus('images', photo));
        const clip = (edge, i) => Math.max(0, Math.min(edge, i % 2 ? height : width));
        const expected = listed.map((item) => ({ ...item, box: item.box.map(clip) }));
        assertMatches(detections, expected, scoreThreshold, tolerance, photo);
      }
    },
  );
}

const SINGLE = ['yolort-v5n-e2e', 'yolort-v5n-nopre', 'yolov5n', 'yolov8n', 'yolov8n-dynamic'];
const HALVES = [
  'yolort-v5n-e2e-half',
  'yolort-v5n-e2e-half-torch113',
  'yolort-v5n-nopre-half-torch113',
  'yolov5n-half',
];

describe('the corpus', () => {
  needs(CORPUS);

  for (const name of [...SINGLE, ...HALVES]) {
    for (const precision of ['fp32', 'fp16']) {
      const exact = precision === 'fp32' && SINGLE.includes(name);
      it(`${name} in ${precision} gives the reference boxes${exact ? ' to 0.01 px' : ''}`, () =>
        reproduces(name, { precision }, exact ? EXACT : HALF));
    }
  }

  itOnEachSet('yolort-v5n-e2e-half-torch113 does so on all our kernels', () =>
    reproduces('yolort-v5n-e2e-half-torch113', { precision: 'fp16', kernels: 'all' }, HALF),
  );

  it("it does so on the file's own tail too", () =>
    reproduces('yolort-v5n-e2e-half-torch113', { precision: 'fp16', kernels: 'none' }, HALF));

  it("yolort-v5n-e2e-half gives fp32's 9 boxes where stock gives 21", async () => {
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

    const { data, width, height } = await decodeImage(photo);
    const planes = Array.from(
      data,
      (_, i) => data[(i % (width * height)) * 3 + Math.floor(i / (width * height))] / 255,
    );
    const feeds = { image: tensor('float16', planes, [3, height, width]) };
    assert.deepEqual((await runOurs(modelPath('yolort-v5n-e2e-half'), feeds)).label.dims, [9]);
    assert.ok((await runStock(modelPath('yolort-v5n-e2e-half'), feeds)).label.dims[0] > 9);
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

  it("other networks give stock's outputs on all our kernels", async () => {
    for (const [name, input, dims] of [
      ['mobilenetv3-small-random-hardswish', 'input', [1, 3, 224, 224]],
      ['ppocrv4-det', 'x', [1, 3, 96, 128]],
      ['picodet-xs-320-raw', 'image', [1, 3, 320, 320]],
    ]) {
      const feeds = { [input]: noise('float32', dims, 1, [0, 1]) };
      const ours = await runOurs(modelPath(name), feeds, { kernels: 'all' });
      for (const [output, expected] of Object.entries(await runStock(modelPath(name), feeds))) {
        assertSameTensor(ours[output], expected, 1e-3);
      }
    }
  });

  it('a family that the structure rules out is refused too', async () => {
    for (const name of ['yolov8n-nms', 'yolo26n', 'yolov5n']) {
      await assert.rejects(infoOf(modelPath(name), { family: 'yolov8' }), {
        code: 'UNKNOWN_FAMILY',
      });
    }
  });

  it('other families are refused, not misread', async () => {
    for (const name of [
      'yolox-nano',
      'yolo26n',
      'yolov8n-nms',
      'ssdlite320-random',
      'ultraface-rfb-320',
      'ppocrv4-det',
    ]) {
      await assert.rejects(infoOf(modelPath(name)), {
        code: 'UNKNOWN_FAMILY',
        message: /family option/,
      });
    }
  });
});
