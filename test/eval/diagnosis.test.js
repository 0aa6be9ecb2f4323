const assert = require('node:assert/strict');
const { Diagnosis } = require('../../dist/eval/diagnosis');

describe('the diagnosis of a score', () => {
  const DETECTION = { classId: 0, score: 0.9, box: { x1: 10, y1: 30, x2: 30, y2: 40 } };
  function warningsFor(rectangle, { category = 0, mAP = 0.5, detections = [DETECTION] } = {}) {
    const diagnosis = new Diagnosis(true, (classId) => classId);
    diagnosis.add(detections, [{ category, rectangle }], { width: 100, height: 100 });
    return diagnosis.warnings({ mAP }, detections.length, String, String).join('\n');
  }

  it('is silent for boxes that fit, and for a plain miss', () => {
    assert.equal(warningsFor([10, 30, 20, 10]), '');
    assert.equal(warningsFor([60, 60, 45, 20]), '');
  });

  it("names the form that a COCO file's boxes seem to have", () => {
    assert.match(warningsFor([0.1, 0.3, 0.2, 0.1]), /within one pixel/);
    assert.match(warningsFor([70, 70, 90, 90]), /far outside/);
    assert.match(warningsFor([10, 30, 30, 40]), /two corners/);
    assert.match(warningsFor([20, 35, 20, 10]), /a centre/);
    assert.match(warningsFor([30, 10, 10, 20]), /\[y, x/);
  });

  it('names a class that is found as another', () => {
    assert.match(warningsFor([10, 30, 20, 10], { category: 1 }), /finds 1 as 0/);
  });

  it('always speaks of an mAP near zero, or of none', () => {
    assert.match(warningsFor([60, 60, 9, 9], { mAP: 0.04 }), /near zero/);
    assert.match(warningsFor([60, 60, 9, 9], { mAP: 0, detections: [] }), /detected nothing/);
    assert.match(warningsFor([60, 60, 9, 9], { mAP: null }), /no objects/);
  });
});
