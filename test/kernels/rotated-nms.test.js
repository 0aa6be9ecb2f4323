const assert = require('node:assert/strict');
const { rotatedNms } = require('../..');
const { seededRandom } = require('../../dist/base/random');
const { probIou } = require('../../dist/geometry/rotated');
const { itOnEachSet } = require('../helpers/instruction-sets');

const toBox = ([cx, cy, width, height, angle]) => ({ cx, cy, width, height, angle });
const keep = (boxes, scores, options) => [
  ...rotatedNms(Float32Array.from(boxes.flat()), Float32Array.from(scores), options),
];

describe('rotatedNms', () => {
  it('has the ProbIoU that the formula gives', () => {
    const box = toBox([0, 0, 12, 6, 0]);
    const from = (coefficient) => 1 - Math.sqrt(1 - coefficient);
    for (const [other, expected] of [
      [[0, 0, 6, 12, Math.PI / 2], 1],
      // A shift of d along a variance of v leaves exp(-d² / 8v).
      [[6, 0, 12, 6, 0], from(Math.exp(-36 / 96))],
      // Variances of 12 and 3, crossed.
      [[0, 0, 12, 6, Math.PI / 2], from(Math.sqrt((4 * 36) / 225))],
      [[0, 0, 0, 0, 0], 0],
    ])
      assert.ok(Math.abs(probIou(box, toBox(other)) - expected) < 1e-7, `${other}`);
  });

  itOnEachSet('keeps the boxes that no better one of their class overlaps', () => {
    const random = seededRandom(1);
    const boxes = Array.from({ length: 200 }, () =>
      [150, 150, 60, 20, 7].map((most) => Math.fround(random() * most)),
    );
    const scores = boxes.map(() => Math.fround(random()));
    const classIds = Int32Array.from(boxes, () => random() * 2);
    for (const iouThreshold of [0.1, 0.5]) {
      const beats = (a, b) =>
        scores[a] > scores[b] &&
        classIds[a] === classIds[b] &&
        probIou(toBox(boxes[a]), toBox(boxes[b])) > iouThreshold;
      const expected = [...boxes.keys()]
        .filter((i) => scores[i] > 0.25 && !boxes.some((_, other) => beats(other, i)))
        .sort((a, b) => scores[b] - scores[a]);
      const options = { iouThreshold, scoreThreshold: 0.25, classIds };
      assert.deepEqual(keep(boxes, scores, options), expected);
      assert.deepEqual(keep(boxes, scores, { ...options, maxDetections: 3 }), expected.slice(0, 3));
    }
  });

  it('lets a box that is suppressed suppress others, in any units', () => {
    for (const unit of [1, 1e-4]) {
      const row = [0, 3, 6].map((x) => [x * unit, 0, 12 * unit, 6 * unit, 0]);
      assert.deepEqual(keep(row, [0.9, 0.8, 0.7], { iouThreshold: 0.6 }), [0]);
      assert.deepEqual(keep(row, [0.9, 0.1, 0.7], { iouThreshold: 0.6 }), [0, 2]);
    }
  });

  it('refuses arrays that do not match', () => {
    const invalid = { code: 'INVALID_ARGUMENT' };
    assert.throws(() => keep([[0, 0, 1, 1]], [1], { iouThreshold: 0.5 }), invalid);
    const classIds = new Int32Array(2);
    assert.throws(() => keep([[0, 0, 1, 1, 0]], [1], { iouThreshold: 0.5, classIds }), invalid);
    assert.throws(() => keep([], [], {}), invalid);
    assert.deepEqual(keep([], [], { iouThreshold: 0.5 }), []);
  });
});
