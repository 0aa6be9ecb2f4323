// Published detectors that halfbox was not built on, against their own projects' Python code.
const assert = require('node:assert/strict');
const { DataType } = require('../dist/onnx/ir');
const { Scope } = require('../dist/onnx/scope');
const { assertFindsAll, edges, EXACT, HALF, iou } = require('./helpers/boxes');
const { modelPath, photoPath } = require('./helpers/corpus');
const { CORPUS, corpus, needs } = require('./helpers/data');
const { withDetector } = require('./helpers/detect');
const { wrapped } = require('./helpers/wrap');

const BY_AREA = {
  fit: 'centre',
  sidesFrom: 'aspect-ratio',
  scaleBack: 'each-axis',
  interpolation: 'area',
  padding: 0,
};
const ACROSS_CLASSES = { classAgnostic: true, multiLabel: false };

/** Each file's family, and where the recipe of this copy differs from its authors'. */
const COPIES = {
  'yolox-nano-legacy': { extends: 'yolox' },
  'yolox-person-192': { extends: 'yolox' },
  'rtmdet-nano-person': { extends: 'rtmdet' },
  'yolov9-n-wholebody25-post': { extends: 'yolov9-nms' },
  'nanodet-m-320': {
    extends: 'nanodet',
    input: { ...BY_AREA, rounding: 'down' },
    head: { cellOffset: [8, 16, 32].map((stride) => (stride - 1) / 2 / stride) },
    defaults: ACROSS_CLASSES,
  },
  fastestdet: { extends: 'fastestdet' },
  'yolo-fastest-v2': { extends: 'yolo-fastest-v2', defaults: ACROSS_CLASSES },
  'scrfd-500m-kps': {
    extends: 'scrfd',
    input: { ...BY_AREA, rounding: 'down-plus-row' },
    head: { inclusiveEdges: false },
  },
  'retinaface-mnet025': { extends: 'retinaface' },
  'yolov5n-05-face': {
    extends: 'yolov5-face',
    input: { rounding: 'down', interpolation: 'area-or-linear' },
  },
  'yolov8-lite-t-face': { extends: 'yolov8-face', input: { ...BY_AREA, rounding: 'down' } },
  'blazeface-back': {
    extends: 'blazeface',
    input: {
      rounding: 'down',
      scaleBack: 'rounded-padding',
      mean: [0, 0, 0],
      std: [255, 255, 255],
    },
    head: { blend: 'overlapping' },
  },
};

/** A box this far above the reference's threshold must survive another way of resizing. */
const CONFIDENT = 0.15;

const clipped = (values, { width, height }) =>
  values.map((value, i) => Math.max(0, Math.min(value, i % 2 ? height : width)));

async function assertLandmarks(detector, images) {
  for (const [photo, listed] of Object.entries(images)) {
    if (!listed[0]?.landmarks) continue;
    const result = await detector.detect(photoPath(photo));
    listed.forEach(({ landmarks }, i) => {
      const found = result.detections[i].keypoints.flatMap(({ x, y }) => [x, y]);
      assert.ok(EXACT.sameBox(clipped(landmarks.flat(), result), found), `${photo} has ${found}`);
    });
  }
}

describe('a published detector', () => {
  needs(CORPUS);

  for (const [name, family] of Object.entries(COPIES)) {
    const model = corpus('field', `${name}.onnx`);
    const reference = () => require(corpus('field', 'expected', `${name}.json`));

    it(`${name} is ${family.extends}, and finds the confident boxes with no options`, () =>
      withDetector(model, {}, async (detector) => {
        assert.equal((await detector.ready).family, family.extends);
        const { images, scoreThreshold } = reference();
        for (const [photo, listed] of Object.entries(images)) {
          const result = await detector.detect(photoPath(photo));
          for (const { box, classId, score } of listed) {
            const isTwin = (found) =>
              found.classId === classId && iou(edges(found), clipped(box, result)) > 0.7;
            assert.ok(
              score < scoreThreshold + CONFIDENT || result.detections.some(isTwin),
              `${photo} lacks ${box}`,
            );
          }
        }
      }));

    for (const [precision, tolerance] of [
      ['fp32', EXACT],
      ['fp16', HALF],
    ]) {
      it(`${name} gives the reference boxes in ${precision}, by its copy's recipe`, () => {
        const { images, scoreThreshold, iouThreshold } = reference();
        const options = { family, precision, scoreThreshold, iouThreshold, fullDecode: true };
        return withDetector(model, options, async (detector) => {
          await assertFindsAll(detector, images, photoPath, scoreThreshold, tolerance);
          if (precision === 'fp32') await assertLandmarks(detector, images);
        });
      });
    }
  }
});

describe('a trained model in another wrapping', () => {
  needs(CORPUS);

  /** Ends the graph at the nodes that `isEnd` picks among those behind its output. */
  const cutAt = (name, isEnd) =>
    wrapped(modelPath(name), {
      edit(g) {
        const scope = new Scope(g.model);
        const ends = [
          ...scope.upstream([g.graph.outputs[0].name], (node) => isEnd(node, scope)),
        ].filter((node) => isEnd(node, scope));
        g.graph.outputs = ends.map(({ outputs }) => ({ name: outputs[0], type: DataType.float32 }));
      },
    });
  const isLastConv = ({ op, inputs }) => op === 'Conv' && !!inputs[2];
  const joinsConvs = ({ op, inputs }, scope) =>
    op === 'Concat' && scope.producer(inputs[0]).op === 'Conv';

  async function reproduces(model, name, family, tolerance = EXACT) {
    const { scoreThreshold, iouThreshold, images } = require(corpus('expected', `${name}.json`));
    await withDetector(
      model,
      { scoreThreshold, iouThreshold, fullDecode: true },
      async (detector) => {
        assert.equal((await detector.ready).family, family);
        await assertFindsAll(
          detector,
          { 'bus.jpg': images['bus.jpg'], 'dog.jpg': images['dog.jpg'] },
          photoPath,
          scoreThreshold,
          tolerance,
        );
      },
    );
  }

  for (const [name, family, isEnd] of [
    ['yolov5n', 'yolov5-levels', isLastConv],
    ['yolov8n', 'yolov8-levels', isLastConv],
    ['yolox-nano', 'yolox-levels', joinsConvs],
  ]) {
    it(`${name}, cut before its decoding, is ${family}`, () =>
      reproduces(cutAt(name, isEnd), name, family));
  }

  // The reference resizes with Lanczos' filter, which moves scores as the cubic one does.
  it('PicoDet without its postprocessing gives the confident boxes', () =>
    reproduces(modelPath('picodet-xs-320-raw'), 'picodet-xs-320-raw', 'picodet-levels', {
      ...HALF,
      score: 0.12,
      margin: 0.25,
    }));
});
