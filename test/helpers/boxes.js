const assert = require('node:assert/strict');

const edges = ({ box }) => [box.x1, box.y1, box.x2, box.y2];

const asExpected = (detections) => detections.map((each) => ({ ...each, box: edges(each) }));

function iou(a, b) {
  const overlap = (i) => Math.max(0, Math.min(a[i + 2], b[i + 2]) - Math.max(a[i], b[i]));
  const area = (box) => (box[2] - box[0]) * (box[3] - box[1]);
  return (overlap(0) * overlap(1)) / (area(a) + area(b) - overlap(0) * overlap(1));
}

const within = (pixels, score, margin = 0) => ({
  score,
  sameBox: (a, b) => a.every((edge, i) => Math.abs(edge - b[i]) <= pixels),
  margin,
});
// The references are rounded to a thousandth of a pixel.
const EXACT = within(0.01, 1e-4);
const HALF = { score: 0.03, sameBox: (a, b) => iou(a, b) >= 0.9, margin: 0.03 };
const QUANTISED = { score: 0.15, sameBox: (a, b) => iou(a, b) >= 0.8, margin: 0.25 };

const brief = (found) => JSON.stringify(found, ['classId', 'score', 'box', 'x1', 'y1', 'x2', 'y2']);

/** Pairs the boxes one to one. Only a box within `margin` of the threshold may come or go. */
function assertMatches(detections, expected, threshold, { score, sameBox, margin }, where) {
  const unpaired = new Set(detections);
  for (const wanted of expected) {
    const twin = [...unpaired].find(
      (found) =>
        found.classId === wanted.classId &&
        Math.abs(found.score - wanted.score) <= score &&
        sameBox(edges(found), wanted.box),
    );
    if (unpaired.delete(twin) || wanted.score < threshold + margin) continue;
    const overlap = (found) => iou(edges(found), wanted.box) || 0;
    const [nearest] = detections.toSorted((a, b) => overlap(b) - overlap(a));
    assert.fail(`${where} lacks ${brief(wanted)}. The nearest is ${brief(nearest)}`);
  }
  for (const extra of unpaired)
    assert.ok(extra.score < threshold + margin, `${where} has ${brief(extra)}`);
}

/** `images` lists the expected boxes by photo. `locate` gives a photo's path. */
async function assertFindsAll(detector, images, locate, threshold, tolerance) {
  for (const [photo, listed] of Object.entries(images)) {
    const { detections, width, height } = await detector.detect(locate(photo));
    const clip = (edge, i) => Math.max(0, Math.min(edge, i % 2 ? height : width));
    const expected = listed.map((item) => ({ ...item, box: item.box.map(clip) }));
    assertMatches(detections, expected, threshold, tolerance, photo);
  }
}

module.exports = {
  EXACT,
  HALF,
  QUANTISED,
  asExpected,
  assertFindsAll,
  assertMatches,
  edges,
  iou,
  within,
};
