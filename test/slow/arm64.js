// Run by arm64.sh, which gives it the boxes that x64 found.
const assert = require('node:assert/strict');
const { asExpected, assertMatches, EXACT, HALF } = require('../helpers/boxes');
const { withDetector } = require('../helpers/detect');
const { assertFindsCodes, SAMPLE_IMAGE, SAMPLE_MODEL } = require('../helpers/sample');

describe('the sample on arm64', () => {
  const [{ detections: onX64 }] = require(process.env.HALFBOX_X64_RESULT);
  const expected = asExpected(onX64);

  for (const [precision, tolerance] of Object.entries({ fp32: EXACT, fp16: HALF })) {
    it(`gives the boxes of x64 on NEON, in ${precision}`, () =>
      withDetector(SAMPLE_MODEL, { precision }, async (detector) => {
        assert.equal((await detector.ready).instructionSet, 'neon');
        const { detections } = await detector.detect(SAMPLE_IMAGE);
        assertFindsCodes(detections);
        assertMatches(detections, expected, 0, tolerance, precision);
      }));
  }
});
