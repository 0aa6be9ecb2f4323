// A large image with known objects: labelled photos at their own size, in rows.
const { readFileSync } = require('node:fs');
const { join } = require('node:path');
const sharp = require('sharp');
const { seededRandom } = require('../dist/base/random');
const { iou } = require('../dist/geometry/boxes');

const [WIDTH, HEIGHT] = [6000, 4000];
/** Taller photos would leave their rows mostly empty. */
const TALLEST = 480;

/** @typedef {{ label: string, box: import('..').Box }} Labelled */

/**
 * Seed 0 keeps the photos in their order.
 * @param {string} folder @param {string} annotationFile @param {number} seed
 */
async function makeMosaic(folder, annotationFile, seed) {
  /** @type {{ images: any[], annotations: any[], categories: any[] }} */
  const { images, annotations, categories } = JSON.parse(readFileSync(annotationFile, 'utf8'));
  const random = seededRandom(seed);
  const shuffled = images
    .filter(({ height }) => height <= TALLEST)
    .map((image) => ({ image, rank: seed && random() }))
    .sort((a, b) => a.rank - b.rank);
  const photos = [];
  /** @type {Labelled[]} */
  const truths = [];
  let [left, top, bottom] = [0, 0, 0];
  for (const { image } of shuffled) {
    if (left + image.width > WIDTH) [left, top] = [0, bottom];
    if (top + image.height > HEIGHT) continue;
    photos.push({ input: join(folder, image.file_name), left, top });
    for (const { bbox, category_id } of annotations.filter((each) => each.image_id === image.id)) {
      const [x1, y1] = [left + bbox[0], top + bbox[1]];
      const { name } = categories.find(({ id }) => id === category_id);
      truths.push({ label: name, box: { x1, y1, x2: x1 + bbox[2], y2: y1 + bbox[3] } });
    }
    [left, bottom] = [left + image.width, Math.max(bottom, top + image.height)];
  }
  const data = await sharp({
    create: { width: WIDTH, height: HEIGHT, channels: 3, background: '#727272' },
  })
    .composite(photos)
    .raw()
    .toBuffer();
  return { image: { data, width: WIDTH, height: HEIGHT }, photos, truths };
}

/**
 * At an IoU of 0.5.
 * @param {Labelled[]} detections The best first. @param {Labelled[]} truths
 */
function recallAndPrecision(detections, truths) {
  const unmatched = new Set(truths);
  for (const { label, box } of detections) {
    const near = [...unmatched].filter(
      (truth) => truth.label === label && iou(box, truth.box) >= 0.5,
    );
    const [best] = near.sort((a, b) => iou(box, b.box) - iou(box, a.box));
    if (best) unmatched.delete(best);
  }
  const matches = truths.length - unmatched.size;
  return { recall: matches / truths.length, precision: matches / detections.length };
}

module.exports = { makeMosaic, recallAndPrecision };
