const assert = require('node:assert/strict');
const { writeFileSync } = require('node:fs');
const { readFamily } = require('../dist/cli/family-flag');
const { scratchFolder } = require('./helpers/data');
const { runCli } = require('./helpers/process');
const { assertFindsCodes, SAMPLE_IMAGE, SAMPLE_MODEL } = require('./helpers/sample');

describe('--family with a file', () => {
  const scratch = scratchFolder();
  const head = { layout: 'boxes', boxFormat: 'corners' };
  const description = { name: 'mine', head, defaults: { scoreThreshold: 0.5 } };
  const run = (...args) =>
    JSON.parse(runCli(...args, '--family', scratch('mine.json'), '--json').stdout);
  before(() => writeFileSync(scratch('mine.json'), `\ufeff${JSON.stringify(description)}\r\n`));

  it('describes the model', () => {
    assert.equal(run('inspect', SAMPLE_MODEL).family, 'mine');
    assertFindsCodes(run('detect', SAMPLE_MODEL, SAMPLE_IMAGE)[0].detections);
  });

  it('names the file and its fault', async () => {
    for (const [text, fault] of [
      ['{\n"head": {},\n}', /bad\.json: it is not JSON \(.* on line 3\)/],
      ['', /bad\.json: it is not JSON/],
      ['"yolov8"', /bad\.json: family must be an object/],
      ['{"head": {"layout": "rowz"}}', /bad\.json: family\.head\.layout must be one of/],
    ]) {
      writeFileSync(scratch('bad.json'), text);
      await assert.rejects(readFamily(scratch('bad.json')), {
        code: 'INVALID_ARGUMENT',
        message: fault,
      });
    }
    await assert.rejects(readFamily('gone.json'), { code: 'FILE_NOT_FOUND' });
    assert.equal(await readFamily('yolov8-nms'), 'yolov8-nms');
  });
});
