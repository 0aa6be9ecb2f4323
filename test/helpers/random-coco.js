// Annotations and results with all that makes scoring hard: crowds, ties, edge sizes and over 100 boxes.
const { writeFileSync } = require('node:fs');
const { seededRandom } = require('../../dist/base/random');
const { Scorer } = require('../../dist/eval/average-precision');
const { readCocoFile } = require('../../dist/eval/coco-file');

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

/** Saves the annotations at `path`, and returns the first six of COCO's twelve figures. */
async function scoreResults(path, { truth, results }) {
  writeFileSync(path, JSON.stringify(truth));
  const scorer = new Scorer();
  for (const { id, objects } of (await readCocoFile(path)).images) {
    const guesses = results
      .filter(({ image_id }) => image_id === id)
      .map(({ category_id, score, bbox }) => ({
        category: CATEGORIES.indexOf(category_id),
        score,
        rectangle: bbox,
      }));
    scorer.add(guesses, objects);
  }
  return sixFigures(await scorer.accuracy(String));
}

const sixFigures = ({ mAP, mAP50, mAP75, bySize }) => [mAP, mAP50, mAP75, ...Object.values(bySize)];

module.exports = { randomCoco, scoreResults, sixFigures };
