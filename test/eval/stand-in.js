const { SHAPE_OF_TASK } = require('../../dist/eval/measures/table');
const { packImages } = require('../../dist/eval/packed-images');
const { readTruth } = require('../../dist/eval/read-truth');
const { EvaluationRun } = require('../../dist/eval/run');

/** Evaluates a data set with no model. `detect` gives the detections of a file, of 100 × 50 pixels. */
async function evaluateWith(annotations, task, labels, detect, options = {}) {
  const truth = await readTruth({ annotations, labels, shapes: SHAPE_OF_TASK[task] });
  truth.images = packImages(truth.images);
  const frame = { width: 100, height: 50, timings: { inference: 1 } };
  const detector = {
    *detectMany(files) {
      for (const [index, image] of files.entries())
        yield { ...frame, image, index, detections: detect(image) };
    },
  };
  const run = new EvaluationRun(detector, { task, labels }, truth, {}, options);
  await run.score(0, Infinity, () => undefined);
  return run.result();
}

module.exports = { evaluateWith };
