const assert = require('node:assert/strict');
const { existsSync, readdirSync, readFileSync } = require('node:fs');
const { asExpected, assertFindsAll, assertMatches, EXACT, HALF } = require('./boxes');
const { corpus } = require('./data');
const { withDetector } = require('./detect');
const { numbers, tensor } = require('./tensors');
const { decodeImage } = require('../../dist/image/decode');

const photoPath = (name) => corpus('images', name);
const modelPath = (name) => corpus('models', `${name}.onnx`);
const referenceOf = (name) => JSON.parse(readFileSync(corpus('expected', `${name}.json`), 'utf8'));

/** `reference` is the name of the file with the expected boxes. */
function reproduces(name, options, tolerance, reference = name) {
  const { scoreThreshold, iouThreshold, images } = referenceOf(reference);
  assert.equal(Object.keys(images).length, 11);
  return withDetector(
    modelPath(name),
    { ...options, scoreThreshold, iouThreshold: iouThreshold ?? undefined },
    (detector) => assertFindsAll(detector, images, photoPath, scoreThreshold, tolerance),
  );
}

async function planesOf(photo, type) {
  const { data, width, height } = await decodeImage(photo);
  const area = width * height;
  const planes = Array.from(data, (_, i) => data[(i % area) * 3 + Math.floor(i / area)] / 255);
  return tensor(type, planes, [3, height, width]);
}

/** yolort's three outputs as detections. */
function listed(outputs) {
  const [scores, classIds, boxes] = outputs.map(numbers);
  return scores.map((score, i) => {
    const [x1, y1, x2, y2] = boxes.slice(4 * i);
    return { score, classId: classIds[i], box: { x1, y1, x2, y2 } };
  });
}

const SINGLE = [
  'yolort-v5n-e2e',
  'yolort-v5n-nopre',
  'yolov5n',
  'yolov8n',
  'yolov8n-dynamic',
  'yolov8n-nms',
  'yolo26n',
  'yolox-nano',
  'picodet-xs-320-nms',
  'ultraface-rfb-320',
  'yunet-n-640',
];
const HALVES = [
  'yolort-v5n-2021-half',
  'yolort-v5n-e2e-half',
  'yolort-v5n-e2e-half-torch113',
  'yolort-v5n-nopre-half-torch113',
  'yolov5n-half',
];

/** On zidane.jpg two overlapping ties score 0.008 apart, and fp16 lets the other one win NMS. */
async function yoloxAgreesAheadOfNms(options) {
  const candidates = (precision) =>
    withDetector(
      modelPath('yolox-nano'),
      { ...options, precision, scoreThreshold: 0.25, iouThreshold: 1 },
      (d) => Promise.all(readdirSync(corpus('images')).map((photo) => d.detect(photoPath(photo)))),
    );
  const [single, half] = [await candidates('fp32'), await candidates('fp16')];
  single.forEach(({ detections }, i) =>
    assertMatches(half[i].detections, asExpected(detections), 0.25, HALF, `photo ${i}`),
  );
}

/** Every model in both precisions. Outside CI, those that a partial corpus lacks are skipped. */
function itReproducesTheCorpus(options) {
  for (const name of [...SINGLE, ...HALVES]) {
    const itIfThere = existsSync(modelPath(name)) || process.env.CI ? it : it.skip;
    for (const precision of ['fp32', 'fp16']) {
      if (name === 'yolox-nano' && precision === 'fp16') {
        itIfThere(`${name} in fp16 gives fp32's boxes ahead of NMS`, () =>
          yoloxAgreesAheadOfNms(options),
        );
        continue;
      }
      const exact = precision === 'fp32' && SINGLE.includes(name);
      // These references were made on square network inputs.
      itIfThere(
        `${name} in ${precision} gives the reference boxes${exact ? ' to 0.01 px' : ''}`,
        () => reproduces(name, { ...options, precision, rect: false }, exact ? EXACT : HALF),
      );
    }
  }
}

module.exports = {
  HALVES,
  itReproducesTheCorpus,
  listed,
  modelPath,
  photoPath,
  planesOf,
  referenceOf,
  reproduces,
  SINGLE,
};
