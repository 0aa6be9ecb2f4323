// Run by mocha, on the folder HALFBOX_EXPORTS that test/reference/export_models.py has filled.
const assert = require('node:assert/strict');
const { readdirSync, readFileSync, writeFileSync } = require('node:fs');
const { join } = require('node:path');
const { decodeModel } = require('../../dist/onnx/io/decode');
const { encodeModel } = require('../../dist/onnx/io/encode');
const { assertFindsAll, edges, EXACT, HALF, within } = require('../helpers/boxes');
const { corpus, scratchFolder } = require('../helpers/data');
const { infoOf, withDetector } = require('../helpers/detect');

const FOLDER = process.env.HALFBOX_EXPORTS;

// Random weights magnify the runtime's rounding, and Ultralytics 8.4.190 undoes the letterbox by
// each axis's rounded scale, which is up to half a network input pixel from the one scale that we undo.
const RANDOM = within(0.5, 0.01, 0.01);

/** As export_models.py lists them, each with how far it may be off. */
function extrasOf({ mask, keypoints, rotated }, sides) {
  const pixels = (value) => [value, 0.005 * sides];
  if (mask) return [[mask.data.reduce((sum, byte) => sum + byte, 0), 0.05 * mask.data.length]];
  if (keypoints)
    return keypoints.flatMap(({ x, y, score }) => [pixels(x), pixels(y), [score, 0.01]]);
  return [...Object.values(rotated).slice(0, 4).map(pixels), [rotated.angle, 0.01]];
}

async function assertSameExtras(detector, images, locate) {
  for (const [photo, listed] of Object.entries(images)) {
    const { detections, width, height } = await detector.detect(locate(photo));
    for (const { box, extras, score } of listed) {
      const isSame = (found) =>
        extrasOf(found, Math.max(width, height)).every(
          ([value, most], i) => Math.abs(value - extras[i]) <= most,
        );
      const twins = detections.filter(
        (found) =>
          Math.abs(found.score - score) <= RANDOM.score && RANDOM.sameBox(edges(found), box),
      );
      assert.ok(twins.length === 0 || twins.some(isSame), `${photo} lacks ${extras}`);
    }
  }
}

describe('fresh exports', function () {
  this.timeout(300_000);
  const scratch = scratchFolder();
  const folders = readdirSync(FOLDER, { withFileTypes: true }).filter((entry) =>
    entry.isDirectory(),
  );
  it('are there', () => assert.ok(folders.length >= 30));

  for (const { name } of folders) {
    const model = join(FOLDER, name, 'model.onnx');
    const {
      refused,
      family,
      task = 'detect',
      classes,
      options,
      images,
    } = JSON.parse(readFileSync(join(FOLDER, name, 'expected.json')));

    async function withoutMetadata() {
      const decoded = await decodeModel(readFileSync(model));
      decoded.metadata.clear();
      writeFileSync(scratch('bare.onnx'), await encodeModel(decoded));
      return scratch('bare.onnx');
    }

    // The references decode in full, and random weights magnify what shrinking a JPEG changes.
    const finds = (precision, tolerance) =>
      withDetector(model, { ...options, precision, fullDecode: true }, async (detector) => {
        const info = await detector.ready;
        assert.deepEqual([info.family, info.task, info.labels.length], [family, task, classes]);
        const locate = (photo) => corpus('images', photo);
        await assertFindsAll(detector, images, locate, options.scoreThreshold, tolerance);
        if (task !== 'detect') await assertSameExtras(detector, images, locate);
      });

    if (refused) {
      it(`${name} is refused, with or without its metadata`, async () => {
        const refusal = { code: 'UNKNOWN_FAMILY', message: new RegExp(refused) };
        await assert.rejects(infoOf(model), refusal);
        await assert.rejects(infoOf(withoutMetadata(), { family: 'yolov8' }), refusal);
      });
    } else if (name === 'detr') {
      it("detr gives its pipeline's boxes", () => finds('fp32', EXACT));
      it('detr does so in fp16', () => finds('fp16', HALF));
    } else {
      it(`${name} gives its own code's boxes`, () => finds('fp32', RANDOM));
    }
    if (family === 'detr') {
      it(`${name} is known without its configuration`, async () =>
        assert.equal((await infoOf(readFileSync(model))).family, family));
    }
    if (family?.startsWith('yolo') || family === 'rf-detr') {
      it(`${name} is known by its structure alone`, async () => {
        const info = await infoOf(withoutMetadata());
        assert.deepEqual([info.family, info.task, info.labels.length], [family, task, classes]);
      });
    }
  }
});
