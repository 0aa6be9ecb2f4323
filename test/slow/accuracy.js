// halfbox's mAP against pycocotools, in the Python that HALFBOX_PYTHON names, and against the corpus.
const assert = require('node:assert/strict');
const { execFileSync } = require('node:child_process');
const { readFileSync, writeFileSync } = require('node:fs');
const { join } = require('node:path');
const { evaluate } = require('../..');
const { corpus, scratchFolder } = require('../helpers/data');
const { ROOT, runCli } = require('../helpers/process');
const { randomCoco, scoreResults, sixFigures } = require('../helpers/random-coco');

const [images, annotations] = [corpus('coco/images'), corpus('coco/instances.json')];
const readJson = (...path) => JSON.parse(readFileSync(corpus(...path)));

function assertAsPycocotools(figures, files) {
  const script = join(ROOT, 'test/reference/coco_scores.py');
  const expected = JSON.parse(
    execFileSync(process.env.HALFBOX_PYTHON, ['-B', script, ...files]),
  ).flat();
  assert.equal(figures.length, expected.length);
  figures.forEach((figure, i) =>
    assert.ok(Math.abs(figure - expected[i]) < 1e-12, `${figure} is not ${expected[i]}`),
  );
}

describe('mean average precision', function () {
  this.timeout(300_000);
  const scratch = scratchFolder();

  it("is pycocotools' on random data", async () => {
    const [figures, files] = [[], []];
    for (let seed = 1; seed <= 40; seed++) {
      const data = randomCoco(seed);
      files.push(scratch(`${seed}.json`), scratch(`${seed}-results.json`));
      figures.push(...(await scoreResults(files.at(-2), data)));
      writeFileSync(files.at(-1), JSON.stringify(data.results));
    }
    assertAsPycocotools(figures, files);
  });

  it("is pycocotools' on the COCO results that halfbox detect writes", async () => {
    const [model, results] = [corpus('models/yolov5n.onnx'), scratch('results.json')];
    const flags = ['--format', 'coco', '--annotations', annotations, '--score-threshold', '0.001'];
    assert.equal(runCli('detect', model, images, ...flags, '--output', results).status, 0);
    assertAsPycocotools(sixFigures(await evaluate(model, images, { annotations })), [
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
