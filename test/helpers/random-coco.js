// Annotations and results with all that makes scoring hard: crowds, ties, edge sizes and over 100 boxes.
const { writeFileSync } = require('node:fs');
const { seededRandom } = require('../../dist/base/random');
const { readCocoFile } = require('../../dist/eval/coco-file');
const { boxes } = require('../../dist/eval/measures/boxes');
const { MEASURES } = require('../../dist/eval/measures/table');
const { Scoring } = require('../../dist/eval/scoring');
const { decodeRle } = require('../../dist/geometry/rle');

const CATEGORIES = [3, 7, 20, 21, 90];

function randomCoco(seed) {
  const random = seededRandom(seed);
  const below = (count) => Math.floor(random() * count);
  const pick = (choices) => choices[below(choices.length)];
  const rectangle = () => [
    below(20) * 8,
    below(20) * 8,
    ...[0, 1].map(() => pick([0, 8, 16, 32, 32, 64, 96, 96, 160])),
  ];
  const images = Array.from({ length: 25 }, (_, i) => ({
    id: (i * 37) % 101,
    file_name: `${i}.jpg`,
  }));
  const [annotations, results] = [[], []];
  for (const { id: image_id } of images) {
    const guess = (category_id, bbox, least) =>
      results.push({ image_id, category_id, bbox, score: (least + below(12)) / 20 });
    for (let n = below(12); n > 0; n--) {
      const [category_id, bbox] = [pick(CATEGORIES.slice(1)), rectangle()];
      const area = bbox[2] * bbox[3] * pick([1, 1, 0.6]);
      annotations.push({
        id: annotations.length + 1,
        image_id,
        category_id,
        bbox,
        area,
        iscrowd: Number(below(7) === 0),
      });
      for (let twins = below(4); twins > 0; twins--)
        guess(
          category_id,
          bbox.map((value) => value + pick([0, 0, 0, 1.5, 4, 8])),
          6,
        );
    }
    for (let n = pick([0, 3, 8, 8, 450]); n > 0; n--)
      guess(pick(CATEGORIES.slice(0, -1)), rectangle(), 1);
  }
  return {
    truth: { images, annotations, categories: CATEGORIES.map((id) => ({ id, name: `c${id}` })) },
    results,
  };
}

/** Saves the annotations at `path`, and returns the mAP figures among those that COCO prints. */
async function scoreResults(path, { truth, results, shapes }) {
  writeFileSync(path, JSON.stringify(truth));
  const scoring = new Scoring(shapes ? MEASURES[shapes]() : boxes);
  const toPoint = (x, i, values) => (i % 3 ? [] : { x, y: values[i + 1] });
  for (const { id, size, objects } of (await readCocoFile(path, shapes)).images) {
    const guesses = results
      .filter(({ image_id }) => image_id === id)
      .map(({ category_id, score, bbox, segmentation, keypoints }) => ({
        category: truth.categories.findIndex((category) => category.id === category_id),
        score,
        rectangle: bbox,
        mask: segmentation && decodeRle(segmentation),
        keypoints: keypoints?.flatMap(toPoint),
      }));
    scoring.add({ size, guesses, objects });
  }
  return cocoFigures((await scoring.result(String)).accuracy, shapes);
}

/** COCO has no figure for the keypoints of small objects, and writes -1 for a size with none. */
function cocoFigures({ mAP, mAP50, mAP75, bySize }, shapes) {
  const sizes = Object.values(bySize).slice(shapes === 'keypoints' ? 1 : 0);
  return [mAP, mAP50, mAP75, ...sizes].map((figure) => figure ?? -1);
}

module.exports = { cocoFigures, randomCoco, scoreResults };
