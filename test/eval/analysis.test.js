const assert = require('node:assert/strict');
const { levelOf } = require('../../dist/eval/analysis/thresholds');
const { parseCocoFile } = require('../../dist/eval/coco-file');
const { boxes } = require('../../dist/eval/measures/boxes');
const { Scoring } = require('../../dist/eval/scoring');
const { randomCoco } = require('../helpers/random-coco');

const [CAT, DOG] = [0, 1];
const object = (category, x, isCrowd = false) => ({
  category,
  rectangle: [x, 0, 10, 10],
  area: 100,
  isCrowd,
});
const guess = (category, x, score) => ({ category, rectangle: [x, 0, 10, 10], score });

function analyse(scenes) {
  const scoring = new Scoring(boxes, true);
  scenes.forEach((scene, i) =>
    scoring.add({ file: `${i}`, size: { width: 200, height: 200 }, ...scene }),
  );
  return scoring.result((category) => ['cat', 'dog'][category] ?? `c${category}`);
}
const sum = (values) => values.reduce((total, value) => total + value, 0);

describe('the analysis of a run', () => {
  it('finds the best threshold, and tells the kinds of mistake apart', async () => {
    const objects = [
      object(CAT, 0),
      object(CAT, 20),
      object(DOG, 40),
      object(DOG, 60),
      object(DOG, 80, true),
    ];
    const guesses = [
      ...[guess(CAT, 0, 0.9), guess(CAT, 1, 0.8), guess(CAT, 25, 0.8), guess(CAT, 40, 0.8)],
      ...[guess(DOG, 80, 0.8), guess(DOG, 120, 0.8), guess(DOG, 60, 0.405), guess(DOG, 140, 0.2)],
    ];
    const easy = { objects: [object(DOG, 0)], guesses: [guess(DOG, 0, 0.5)] };
    const { analysis } = await analyse([easy, { objects, guesses }]);
    assert.deepEqual(analysis.best, {
      scoreThreshold: 0.4,
      f1: 0.5,
      precision: 3 / 7,
      recall: 0.6,
    });
    assert.equal(analysis.classes[CAT].best.scoreThreshold, 0.89);
    assert.deepEqual(Object.values(analysis.falseByCause), [1, 1, 1, 1]);
    assert.deepEqual(analysis.confusion.map(Object.values), [
      [null, CAT, 2],
      [DOG, DOG, 2],
      [CAT, CAT, 1],
      [CAT, null, 1],
      [null, DOG, 1],
      [DOG, CAT, 1],
    ]);
    const [worst, ...others] = analysis.worstImages;
    assert.deepEqual([worst.file, worst.found.length, others], ['1', 2, []]);
    assert.deepEqual(
      worst.missed.map(({ label, box }) => [label, box.x1]),
      [
        ['cat', 20],
        ['dog', 40],
      ],
    );
    assert.deepEqual(
      worst.false.map(({ cause }) => cause),
      ['duplicate', 'misplaced', 'wrongClass', 'background'],
    );
  });

  it('keeps the worst images for the threshold that turns out best', async () => {
    const noise = Array.from({ length: 9 }, (_, i) => guess(CAT, 20 * i + 20, 0.1));
    const noisy = { objects: [object(CAT, 0)], guesses: [guess(CAT, 0, 0.9), ...noise] };
    const missing = { objects: [object(CAT, 0)], guesses: [] };
    const { analysis } = await analyse([...Array(20).fill(noisy), missing]);
    assert.deepEqual(
      analysis.worstImages.map(({ file }) => file),
      ['20'],
    );
  });

  it('counts a score as passing only the thresholds below it, in fp32', () => {
    assert.deepEqual(
      [0, 0.001, Math.fround(0.3), 0.3001, 1, 7].map(levelOf),
      [0, 1, 30, 31, 100, 100],
    );
  });

  it('agrees with itself, with the mAP, and with a run at the best threshold', async () => {
    for (const seed of [1, 2, 3]) {
      const { truth, results } = randomCoco(seed);
      const scenes = parseCocoFile('', JSON.stringify(truth)).images.map(({ id, objects }) => ({
        objects,
        guesses: results
          .filter(({ image_id }) => image_id === id)
          .map(({ category_id, bbox, score }, i) => ({
            // Some get another class, so that there are mix-ups.
            category: i === 0 ? 1 : truth.categories.findIndex((each) => each.id === category_id),
            rectangle: bbox,
            score,
          })),
      }));
      const { accuracy, analysis } = await analyse(scenes);
      const { best, classes, confusion, worstImages, falseByCause } = analysis;
      assert.ok(Math.abs(sum(analysis.precisionByRecall) / 101 - accuracy.mAP50) < 1e-4);
      assert.equal(Math.max(...analysis.f1ByThreshold), Number(best.f1.toFixed(4)));
      assert.equal(sum(Object.values(falseByCause)), analysis.false);
      for (const [i, each] of classes.entries()) {
        const total = (side) =>
          sum(confusion.filter((cell) => cell[side] === i).map(({ count }) => count));
        assert.deepEqual(
          [total('actual'), total('detected')],
          [each.objects, each.found + each.false],
        );
      }

      const above = scenes.map(({ objects, guesses }) => ({
        objects,
        guesses: guesses.filter(({ score }) => score > best.scoreThreshold),
      }));
      const again = (await analyse(above)).analysis;
      assert.deepEqual(
        [again.best, again.found, again.false],
        [best, analysis.found, analysis.false],
      );
      const mistakes = worstImages.map((image) => image.missed.length + image.false.length);
      assert.deepEqual([mistakes.length, mistakes], [12, mistakes.toSorted((a, b) => b - a)]);
    }
  });
});
