// One hand-built detector of bright cells, in the wrappings that exporters give it.
const assert = require('node:assert/strict');
const { readdirSync } = require('node:fs');
const { join } = require('node:path');
const { withDetector } = require('../helpers/detect');
const { brief } = require('../helpers/raw-heads');

const FOLDER = join(__dirname, '../fixtures/wrappings');

describe('a wrapping of one detector', () => {
  for (const name of readdirSync(FOLDER).filter((file) => file.endsWith('.onnx'))) {
    it(`${name} gives the same box, with no options`, async () => {
      const { detections } = await withDetector(join(FOLDER, name), {}, (detector) =>
        detector.detect(join(FOLDER, 'square.png')),
      );
      assert.deepEqual(detections.map(brief), [['square', 0.9, 32, 64, 64, 96]]);
    });
  }
});
