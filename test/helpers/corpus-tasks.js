// Compares masks, keypoints and oriented boxes with what Ultralytics finds in the corpus.
const assert = require('node:assert/strict');
const { existsSync, readFileSync } = require('node:fs');
const { decodeModel } = require('../../dist/onnx/io/decode');
const { encodeModel } = require('../../dist/onnx/io/encode');
const { edges } = require('./boxes');
const { corpus } = require('./data');

/** Each with its task, and a few photos that it finds something in. */
const TASK_MODELS = [
  ['yolo11n-seg', 'segment', ['bus.jpg', 'desk.jpg']],
  ['yolo11n-pose', 'pose', ['zidane.jpg', 'skier.jpg']],
  ['yolo26n-obb', 'obb', ['airport.jpg']],
];

const taskModel = (name) => corpus('tasks', 'models', `${name}.onnx`);
const taskPhoto = (name) =>
  [corpus('images', name), corpus('tasks', 'images', name)].find((path) => existsSync(path));
const taskReference = (name) =>
  JSON.parse(readFileSync(corpus('tasks', 'expected', `${name}.json`), 'utf8'));

async function withoutMetadata(path) {
  const model = await decodeModel(readFileSync(path));
  model.metadata.clear();
  return encodeModel(model);
}

/** The lengths of the runs in COCO's compressed text. */
function runsOf(text) {
  const runs = [];
  for (let at = 0; at < text.length;) {
    let [value, shift, digit] = [0, 0, 32];
    for (; digit & 32; shift += 5) value |= ((digit = text.charCodeAt(at++) - 48) & 31) << shift;
    if (digit & 16) value |= -1 << shift;
    runs.push(value + (runs.length > 2 ? runs.at(-2) : 0));
  }
  return runs;
}

function maskIou({ x, y, width, height, data }, { mask: { size, counts }, maskArea }) {
  let [shared, end] = [0, 0];
  runsOf(counts).forEach((length, run) => {
    end += length;
    for (let at = end - length; run % 2 === 1 && at < end; at++) {
      const [column, row] = [Math.floor(at / size[0]) - x, (at % size[0]) - y];
      if (column >= 0 && column < width && row >= 0 && row < height)
        shared += data[row * width + column];
    }
  });
  return shared / (maskArea + data.reduce((sum, byte) => sum + byte, 0) - shared);
}

const farthest = (a, b) => Math.max(...a.map((value, i) => Math.abs(value - b[i])));

function errorsOf(found, wanted, { width, height }) {
  const clipped = wanted.box.map((edge, i) => Math.min(Math.max(edge, 0), i % 2 ? height : width));
  const errors = {
    pixels: farthest(edges(found), clipped),
    score: Math.abs(found.score - wanted.score),
    angle: 0,
  };
  const worsen = (name, a, b) => (errors[name] = Math.max(errors[name], farthest(a, b)));
  wanted.keypoints?.forEach(([x, y, score], i) => {
    worsen('pixels', [found.keypoints[i].x, found.keypoints[i].y], [x, y]);
    worsen('score', [found.keypoints[i].score], [score]);
  });
  if (wanted.obb) {
    worsen('pixels', Object.values(found.rotated).slice(0, 4), wanted.obb);
    worsen('angle', [found.rotated.angle], wanted.obb.slice(4));
  }
  return errors;
}

/**
 * Pairs the detections one to one, within `most` of each error. Only one whose score is that near
 * the threshold may come or go. Returns each pair's errors.
 */
async function compareWithUltralytics(detector, reference, most, photos) {
  const { scoreThreshold, images } = taskReference(reference);
  const compare = async (photo) => {
    const result = await detector.detect(taskPhoto(photo), { scoreThreshold });
    const unpaired = new Set(result.detections);
    const pairs = images[photo].flatMap((wanted) => {
      for (const found of unpaired) {
        const errors = found.classId === wanted.classId && errorsOf(found, wanted, result);
        if (!errors || Object.keys(errors).some((name) => errors[name] > most[name])) continue;
        unpaired.delete(found);
        return { ...errors, maskIou: wanted.mask && maskIou(found.mask, wanted) };
      }
      assert.ok(
        wanted.score < scoreThreshold + most.score,
        `${photo} lacks ${wanted.box} at ${wanted.score}`,
      );
      return [];
    });
    for (const { score, box } of unpaired)
      assert.ok(score < scoreThreshold + most.score, `${photo} has ${edges({ box })} at ${score}`);
    return pairs;
  };
  const pairs = (await Promise.all((photos ?? Object.keys(images)).map(compare))).flat();
  assert.ok(pairs.length > 0);
  const overlaps = pairs.flatMap(({ maskIou }) => maskIou ?? []).sort((a, b) => a - b);
  if (overlaps.length > 0)
    assert.ok(
      overlaps[0] >= 0.8 && overlaps[overlaps.length >> 1] >= 0.98,
      `the masks overlap by ${overlaps}`,
    );
  return pairs;
}

const FAIR = { pixels: 1, score: 0.01, angle: 0.01 };
const FAIR_IN_FP16 = { pixels: 2, score: 0.04, angle: 0.01 };

module.exports = {
  FAIR,
  FAIR_IN_FP16,
  TASK_MODELS,
  compareWithUltralytics,
  maskIou,
  taskModel,
  taskPhoto,
  taskReference,
  withoutMetadata,
};
