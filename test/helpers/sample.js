const { join } = require('node:path');
const { assertMatches, iou } = require('./boxes');
const { ROOT } = require('./process');

const SAMPLE_MODEL = join(ROOT, 'sample/qr-codes.onnx');
const SAMPLE_IMAGE = join(ROOT, 'sample/parcels.jpg');
/** Where scripts/sample/parcels.py drew the codes. */
const CODES = [
  [134, 119, 296, 281],
  [523, 123, 657, 257],
  [421, 376, 579, 534],
];

/** Against the truth, and not another run of the model, so by the rule of COCO's strict AP75. */
const FOUND = { score: 0.3, sameBox: (a, b) => iou(a, b) >= 0.75, margin: 0 };

function assertFindsCodes(detections) {
  const expected = CODES.map((box) => ({ classId: 0, score: 1, box }));
  assertMatches(detections, expected, 0, FOUND, 'the sample');
}

module.exports = { SAMPLE_MODEL, SAMPLE_IMAGE, assertFindsCodes };
