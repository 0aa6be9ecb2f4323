// The way forward for a model that no family knows.
const assert = require('node:assert/strict');
const { existsSync, readFileSync, writeFileSync } = require('node:fs');
const { join } = require('node:path');
const { decodeModel } = require('../dist/onnx/io/decode');
const { encodeModel } = require('../dist/onnx/io/encode');
const { scratchFolder } = require('./helpers/data');
const { infoOf, withDetector } = require('./helpers/detect');
const { runCli } = require('./helpers/process');
const { brief, constantModel } = require('./helpers/raw-heads');
const { toCorners, wrapped } = require('./helpers/wrap');

const FOLDER = join(__dirname, 'fixtures/wrappings');
const IMAGE = join(FOLDER, 'square.png');
const RIGHT = [['square', 0.9, 32, 64, 64, 96]];

/** The control, with corners from 0 to 1 in one output and scores in another. */
const unknownModel = () =>
  wrapped(join(FOLDER, 'control.onnx'), {
    edit(g) {
      const [{ name }] = g.graph.outputs.splice(0);
      const rows = g.op('Transpose', [toCorners(g, name, 1)], { perm: [0, 2, 1] });
      const boxes = g.op('Div', [g.slice(rows, 0, 4, 2), g.constant('float32', 64)]);
      g.output('boxes', 'float32', boxes, [1, 84, 4]);
      g.output('scores', 'float32', g.slice(rows, 4, 7, 2), [1, 84, 3]);
    },
  });

const HEAD = {
  layout: 'rows',
  output: 'boxes',
  scores: 'scores',
  boxFormat: 'corners',
  normalised: true,
};

const found = (model, options) =>
  withDetector(model, options, async (d) => (await d.detect(IMAGE)).detections.map(brief));

describe("a model's warnings", () => {
  it('are printed once by detect, on stderr', async () => {
    const model = join(FOLDER, 'raw-levels.onnx');
    const { status, stdout, stderr } = runCli('detect', model, IMAGE, IMAGE, '--json');
    const { warnings } = await infoOf(model);
    assert.match(warnings[0], /anchors/);
    assert.equal(stderr, warnings.map((warning) => `halfbox: ${warning}\n`).join(''));
    assert.deepEqual([status, JSON.parse(stdout)[0].detections.length], [0, 1]);
  });
});

describe('an unknown model', () => {
  const scratch = scratchFolder();
  const inspect = (...args) => runCli('inspect', scratch('unknown.onnx'), ...args);
  before(async () => writeFileSync(scratch('unknown.onnx'), await unknownModel()));

  it('gets a reason and a draft, which loads and is never overwritten', async () => {
    const { status, stdout } = inspect('--draft', scratch('draft.json'));
    assert.equal(status, 0);
    assert.match(stdout, /those of no family's head\. No built-in family fits it/);
    const family = JSON.parse(readFileSync(scratch('draft.json'), 'utf8'));
    assert.deepEqual([family.head.output, family.head.scores], ['boxes', 'scores']);
    assert.equal((await infoOf(scratch('unknown.onnx'), { family })).family, 'custom');

    writeFileSync(scratch('draft.json'), 'edited');
    assert.match(inspect('--draft', scratch('draft.json')).stderr, /FILE_UNWRITABLE/);
    assert.equal(readFileSync(scratch('draft.json'), 'utf8'), 'edited');
  });

  it('has its right head ranked first by --try, with a drawing of each', () => {
    const { trials } = JSON.parse(
      inspect('--try', IMAGE, '--previews', scratch('new'), '--json').stdout,
    );
    assert.deepEqual(JSON.parse(readFileSync(trials[0].file, 'utf8')).head, HEAD);
    assert.ok(trials.length > 4 && trials.every(({ preview }) => existsSync(preview)));
  });

  it('needs no options once convert has stored its description', async () => {
    const convert = (from, to, description) => {
      writeFileSync(scratch('mine.json'), JSON.stringify(description));
      return runCli('convert', scratch(from), scratch(to), '--family', scratch('mine.json'));
    };
    assert.equal(convert('unknown.onnx', 'known.onnx', { name: 'mine', head: HEAD }).status, 0);
    assert.deepEqual(await found(scratch('known.onnx')), RIGHT);
    const family = { head: HEAD, labels: ['a', 'b', 'c'] };
    assert.equal((await found(scratch('known.onnx'), { family }))[0][0], 'a');

    assert.equal(convert('known.onnx', 'again.onnx', family).status, 0);
    assert.equal((await found(scratch('again.onnx')))[0][0], 'a');

    const { stderr } = convert('unknown.onnx', 'wrong.onnx', {
      head: { ...HEAD, output: 'other' },
    });
    assert.match(stderr, /family\.head\.output/);
    assert.ok(!existsSync(scratch('wrong.onnx')));
  });

  it('is refused if its stored description is damaged, unless the option replaces that', async () => {
    const model = await decodeModel(await unknownModel());
    model.metadata.set('halfbox.family', '{"head": {"layout": "spiral"}}');
    const bytes = await encodeModel(model);
    await assert.rejects(infoOf(bytes), { code: 'INVALID_MODEL', message: /metadata.*layout/ });
    assert.deepEqual(await found(bytes, { family: { head: HEAD } }), RIGHT);
  });

  it('is only ever told of families that would load it and make sense of it', async () => {
    for (const [dims, sensible] of [
      [[1, 7, 100], 'yolov8'],
      [[1, 100, 8], 'yolov5'],
    ]) {
      const model = await constantModel({ out: [dims, Array(dims[1] * dims[2]).fill(0)] }).bytes();
      const { message } = await infoOf(model).catch((error) => error);
      const names = /shapes allow (.*?)\. /.exec(message)[1].match(/[\w-]+/g);
      assert.ok(names.includes(sensible) && !names.includes('ultralytics-rt-detr'), message);
      for (const family of names)
        assert.ok((await infoOf(model, { family })).labels.length <= 4, family);
    }
  });
});
