const assert = require('node:assert/strict');
const Ajv = require('ajv');
const { is } = require('valibot');
const { FAMILY_DESCRIPTION } = require('../dist/families/description-schema');
const schema = require('../schema/family.json');
const { familySchema } = require('../scripts/family-schema');

describe('the JSON Schema of a description', () => {
  it('is that of the types, or else npm run schema is due', () => {
    assert.deepEqual(schema, JSON.parse(JSON.stringify(familySchema())));
  });

  it('takes and refuses the fields that halfbox does', () => {
    const validate = new Ajv({ strict: false }).compile(schema);
    const levels = {
      layout: 'levels',
      strides: [8],
      order: 'nhwc',
      boxFormat: 'priors',
      boxes: {},
      scores: { start: 4 },
    };
    for (const [description, isValid] of [
      [{ $schema: 'family.json', head: { layout: 'rows', objectness: true }, labels: ['a'] }, true],
      [{ head: { ...levels, anchors: [[[8, 8]]], keypoints: { count: 5 } } }, true],
      [
        { head: { layout: 'detections', boxes: {}, scores: { start: 4 }, classIds: { start: 5 } } },
        true,
      ],
      [{ extends: 'scrfd', input: { padding: 'mean' }, head: { cellOffset: 0.5 } }, true],
      [{ head: { layout: 'rows', objectnes: true } }, false],
      [{ head: { ...levels, order: undefined } }, false],
      [{ head: { ...levels, anchors: [[8, 8]] } }, false],
      [{ extends: 'yolox', input: { order: 'grb' } }, false],
      [{ extends: 'yolox', defaults: { classes: [1] } }, false],
      [{}, false],
    ]) {
      const verdicts = [validate(description), is(FAMILY_DESCRIPTION, description)];
      assert.deepEqual(verdicts, [isValid, isValid], JSON.stringify(description));
    }
  });
});
