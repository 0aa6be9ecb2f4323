// halfbox's mAP against pycocotools, in the Python that HALFBOX_PYTHON names, and against the corpus.
const assert = require('node:assert/strict');
const { execFileSync } = require('node:child_process');
const { readFileSync, writeFileSync } = require('node:fs');
const { join } = require('node:path');
const { evaluate } = require('../..');
const { seededRandom } = require('../../dist/base/random');
const { fillPolygon } = require('../../dist/eval/measures/fill-polygon');
const { countPixels, countShared, stretchesOfRuns } = require('../../dist/eval/measures/stretches');
const { expandCounts } = require('../../dist/geometry/rle');
const { corpus, scratchFolder } = require('../helpers/data');
const { ROOT, runCli } = require('../helpers/process');
const { cocoFigures, randomCoco, scoreResults } = require('../helpers/random-coco');
const { randomKeypoints, randomMasks, randomPolygon } = require('../helpers/random-shapes');

const [images, annotations] = [corpus('coco/images'), corpus('coco/instances.json')];
const readJson = (...path) => JSON.parse(readFileSync(corpus(...path)));

function runPython(script, ...words) {
  const path = join(ROOT, 'test/reference', script);
  return JSON.parse(execFileSync(process.env.HALFBOX_PYTHON, ['-B', path, ...words]));
}

function assertAsPycocotools(figures, files, type = 'bbox') {
  const expected = runPython('coco_scores.py', type, ...files).flat();
  assert.equal(figures.length, expected.length);
  figures.forEach((figure, i) =>
    assert.ok(Math.abs(figure - expected[i]) < 1e-12, `${figure} is not ${expected[i]}`),
  );
}

describe('mean average precision', function () {
  this.timeout(300_000);
  const scratch = scratchFolder();

  for (const [type, generate] of Object.entries({
    bbox: randomCoco,
    segm: randomMasks,
    keypoints: randomKeypoints,
  })) {
    it(`is pycocotools' on random data, for ${type}`, async () => {
      const [figures, files] = [[], []];
      for (let seed = 1; seed <= 40; seed++) {
        const data = generate(seed);
        files.push(scratch(`${seed}.json`), scratch(`${seed}-results.json`));
        figures.push(...(await scoreResults(files.at(-2), data)));
        writeFileSync(files.at(-1), JSON.stringify(data.results));
      }
      assertAsPycocotools(figures, files, type);
    });
  }

  it("fills random polygons with pycocotools' very pixels", () => {
    const [random, size] = [seededRandom(1), { width: 90, height: 70 }];
    const polygons = Array.from({ length: 3000 }, () =>
      randomPolygon(random, [-20, -20, 130, 110]),
    );
    writeFileSync(scratch('polygons.json'), JSON.stringify({ ...size, polygons }));
    const expected = runPython('coco_polygons.py', scratch('polygons.json'));
    for (const [i, points] of polygons.entries()) {
      const theirs = stretchesOfRuns(expandCounts(expected[i], size), size.height, size.width);
      const ours = fillPolygon(points, size);
      const counts = [countPixels(ours), countShared(ours, theirs)];
      assert.deepEqual(counts, Array(2).fill(countPixels(theirs)), points.join());
    }
  });

  for (const [name, reference] of Object.entries(
    readJson('tasks/coco/reference-map.json').models,
  )) {
    it(`is within 0.003 of Ultralytics' for ${name}, and pycocotools' on the same results`, async () => {
      const [model, path] = [
        corpus('tasks/models', name),
        corpus('tasks/coco', reference.annotations),
      ];
      const shapes = reference.iouType === 'segm' ? 'masks' : 'keypoints';
      const files = JSON.parse(readFileSync(path)).images.map(({ file_name }) =>
        join(images, file_name),
      );
      const options = { annotations: path, scoreThreshold: 0.25, iouThreshold: 0.7 };
      const accuracy = (await evaluate(model, files, options))[shapes];
      console.log(name, accuracy.mAP.toFixed(4));
      assert.ok(Math.abs(accuracy.mAP - reference.mAP) <= 0.003);

      const flags = ['--format', 'coco', '--annotations', path, '--output', scratch('shapes.json')];
      const thresholds = ['--score-threshold', '0.25', '--iou-threshold', '0.7'];
      assert.equal(runCli('detect', model, ...files, ...flags, ...thresholds).status, 0);
      assertAsPycocotools(
        cocoFigures(accuracy, shapes),
        [path, scratch('shapes.json')],
        reference.iouType,
      );
    });
  }

  it("is pycocotools' on the COCO results that halfbox detect writes", async () => {
    const [model, results] = [corpus('models/yolov5n.onnx'), scratch('results.json')];
    const flags = ['--format', 'coco', '--annotations', annotations, '--score-threshold', '0.001'];
    assert.equal(runCli('detect', model, images, ...flags, '--output', results).status, 0);
    assertAsPycocotools(cocoFigures(await evaluate(model, images, { annotations })), [
      annotations,
      results,
    ]);
  });

  const references = Object.entries(readJson('coco/reference-map.json').models);
  // PicoDet without its decoding is no family.
  for (const [name, { mAP }] of references.filter(([each]) => !each.includes('-raw'))) {
    const measure = async (precision) => {
      const { scoreThreshold, iouThreshold } = readJson('expected', name.replace('.onnx', '.json'));
      const options = {
        annotations,
        scoreThreshold,
        iouThreshold: iouThreshold ?? undefined,
        precision,
      };
      const result = await evaluate(corpus('models', name), images, options);
      console.log(name, precision, result.mAP.toFixed(4));
      return result.mAP;
    };
    let single;
    it(`is within 0.003 of its own Python code's for ${name}`, async () => {
      single = await measure('fp32');
      assert.ok(Math.abs(single - mAP) <= 0.003);
    });
    it(`is within 0.002 of that in fp16`, async () => {
      const half = await measure('fp16');
      assert.ok(Math.abs(half - single) <= 0.002);
    });
  }
});
