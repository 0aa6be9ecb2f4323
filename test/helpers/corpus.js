const assert = require('node:assert/strict');
const { readFileSync } = require('node:fs');
const { assertFindsAll } = require('./boxes');
const { corpus } = require('./data');
const { withDetector } = require('./detect');
const { numbers, tensor } = require('./tensors');
const { decodeImage } = require('../../dist/image/decode');

const photoPath = (name) => corpus('images', name);
const modelPath = (name) => corpus('models', `${name}.onnx`);

/** `reference` is the name of the file with the expected boxes. */
function reproduces(name, options, tolerance, reference = name) {
  const { scoreThreshold, iouThreshold, images } = JSON.parse(
    readFileSync(corpus('expected', `${reference}.json`), 'utf8'),
  );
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

module.exports = { HALVES, listed, modelPath, photoPath, planesOf, reproduces, SINGLE };
