const assert = require('node:assert/strict');
const fc = require('fast-check');
const { HalfboxError } = require('../../dist/base/errors');
const { parseCocoFile } = require('../../dist/eval/coco-file');
const { parseDataYaml } = require('../../dist/eval/data-yaml');
const { isDota, parseDotaLines } = require('../../dist/eval/dota-lines');
const { parseClassNames } = require('../../dist/eval/label-file');
const { MEASURES } = require('../../dist/eval/measures/table');
const { scaleShape } = require('../../dist/eval/shapes');
const { matchYoloClasses } = require('../../dist/eval/yolo-classes');
const { guessKeypoints, parseRows, toObject } = require('../../dist/eval/yolo-lines');

const numRuns = Number(process.env.HALFBOX_FUZZ_RUNS ?? 300);

const piece = fc.oneof(
  fc.constantFrom(
    ...'\n\r\t -:,.#&*!|>"\'[]{}012\0\ufeff',
    '',
    '1e999',
    '-1',
    '4000000000',
    'null',
  ),
  fc.constantFrom(
    '__proto__',
    '{"toString":0}',
    '[[]]',
    '*a',
    '<<: ',
    '!!binary ',
    '\n---\n',
    '? ',
  ),
  fc.string({ unit: 'binary', maxLength: 3 }),
);

/** The sample with a few of its words and marks replaced. */
const mutantsOf = (sample) =>
  fc.array(fc.tuple(fc.nat(), piece), { maxLength: 4 }).map((edits) => {
    const tokens = sample.match(/"\w*"|[\w.]+|[^]/g);
    for (const [at, text] of edits) tokens[at % tokens.length] = text;
    return tokens.join('');
  });

/** `use` asserts what holds of a value. Some inputs must get that far. */
function assertValueOrRefusal(inputs, use) {
  let values = 0;
  const property = fc.property(inputs, (input) => {
    try {
      use(input);
      values++;
    } catch (error) {
      if (!(error instanceof HalfboxError && error.code === 'INVALID_ANNOTATIONS')) throw error;
    }
  });
  fc.assert(property, { numRuns });
  assert.ok(values > 0);
}

function assertSound({ category, rectangle, area }, categories) {
  assert.ok(Number.isInteger(category) && category >= 0 && category < categories);
  assert.ok(
    rectangle.every(Number.isFinite) && rectangle[2] >= 0 && rectangle[3] >= 0 && area >= 0,
  );
}

const SHAPES = Object.keys(MEASURES);
const SIZE = { width: 9, height: 9 };
const GUESS = {
  rectangle: [1, 1, 4, 4],
  mask: { x: 1, y: 1, width: 4, height: 4, data: new Uint8Array(16).fill(1) },
  keypoints: [
    { x: 2, y: 2 },
    { x: 3, y: 4 },
  ],
  rotated: { cx: 3, cy: 3, width: 4, height: 4, angle: 0.3 },
};

function assertMeasurable(object, shapes) {
  const [target] = MEASURES[shapes]().targetsOf({
    size: SIZE,
    objects: [object],
    guesses: [GUESS],
  });
  const overlap = target.overlap(GUESS);
  assert.ok(overlap >= 0 && overlap <= 1 + 1e-6 && target.area >= 0);
}

describe('damaged annotations give a value or a coded error', () => {
  it('as COCO JSON', () => {
    const sample = {
      images: [{ id: 1, file_name: 'a', width: 9, height: 9 }],
      categories: [{ id: 1, name: 'cat' }],
      annotations: [{ image_id: 1, category_id: 1, bbox: [1, 2, 3, 4], area: 12, iscrowd: 0 }],
    };
    const fields = Object.entries(sample).flatMap(([list, [entry]]) =>
      Object.keys(entry).map((key) => [list, key]),
    );
    const value = fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.constant({ toString: 0 }));
    const retyped = fc
      .tuple(fc.constantFrom(...fields), value)
      .map(([[list, key], each]) =>
        JSON.stringify({ ...sample, [list]: [{ ...sample[list][0], [key]: each }] }),
      );
    assertValueOrRefusal(fc.oneof(retyped, mutantsOf(JSON.stringify(sample))), (text) => {
      const { images, categories } = parseCocoFile('a.json', text);
      for (const object of images.flatMap(({ objects }) => objects))
        assertSound(object, categories.length);
    });
  });

  for (const [name, shapes, field, sample] of [
    [
      'polygons',
      'masks',
      'segmentation',
      [
        [1, 1, 6, 2, 3, 7],
        [0, 0, 2, 0, 2, 2],
      ],
    ],
    ['plain runs', 'masks', 'segmentation', { size: [9, 9], counts: [10, 5, 4, 5, 57] }],
    ['compressed runs', 'masks', 'segmentation', { size: [9, 9], counts: ':540e1' }],
    ['keypoints', 'keypoints', 'keypoints', [2, 2, 2, 0, 0, 0]],
    ['corners', 'rotated', 'segmentation', [[1, 1, 6, 2, 5, 6, 0, 5]]],
  ]) {
    it(`as COCO's ${name}`, () => {
      const text = JSON.stringify(sample);
      const retexted = fc
        .stringMatching(/^[0-o]{0,9}$/)
        .map((counts) => JSON.stringify({ size: [9, 9], counts }));
      assertValueOrRefusal(
        fc.oneof({ arbitrary: mutantsOf(text), weight: 4 }, fc.json({ maxDepth: 2 }), retexted),
        (value) => {
          const file = `{"images": [{"id": 1, "file_name": "a"}], "categories": [{"id": 1, "name": "cat"}],
          "annotations": [{"image_id": 1, "category_id": 1, "bbox": [1, 1, 5, 5], "${field}": ${value}}]}`;
          assertMeasurable(parseCocoFile('a.json', file, shapes).images[0].objects[0], shapes);
        },
      );
    });
  }

  it('as DOTA lines', () => {
    const sample = 'gsd:0.1\n1 1 6 2 5 6 0 5 small-vehicle 0\n1.5 1 4 1 4 4 1 4 ship 1\n';
    assertValueOrRefusal(mutantsOf(sample), (text) => {
      for (const { name, ...object } of isDota(text) ? parseDotaLines('a.txt', text) : []) {
        assert.ok(name);
        assertSound({ ...object, category: 0 }, 1);
        for (const shapes of SHAPES) assertMeasurable(object, shapes);
      }
    });
  });

  it('as YOLO lines', () => {
    const tails = ['', ' 0.4 0.4 0.6 0.5', ' 0.4 0.4 2 0 0 0'];
    const samples = tails.map((tail) =>
      [0, 1, 2].map((id) => `${id} 0.5 0.5 0.2 0.2${tail}\n`).join(''),
    );
    const forms = [undefined, { values: 4, hasFlags: false }, { values: 6, hasFlags: true }];
    const inputs = fc.tuple(
      fc.oneof(...samples.map(mutantsOf)),
      fc.constantFrom(...forms),
      fc.constantFrom(undefined, ...SHAPES),
    );
    assertValueOrRefusal(inputs, ([text, stated, shapes]) => {
      const { rows } = parseRows('a.txt', text);
      const form = stated ?? guessKeypoints(rows).form;
      for (const row of rows) {
        const object = toObject(row, form, shapes);
        assertSound(object, 2 ** 31);
        if (shapes)
          assertMeasurable(
            { ...object, shape: object.shape && scaleShape(object.shape, SIZE) },
            shapes,
          );
      }
    });
  });

  it('as classes.txt', () => {
    const inputs = fc.tuple(
      mutantsOf('cat\ndog\n\nhot dog\ncat\n'),
      fc.uniqueArray(fc.nat(5), { maxLength: 3 }),
      fc.constantFrom([], ['0', '1'], ['dog', 'cat'], ['cat', 'dog', 'x', 'y', 'cat']),
      fc.constantFrom('list', 'given', 'nearby'),
    );
    assertValueOrRefusal(inputs, ([text, ids, labels, origin]) => {
      const { names } = parseClassNames('classes.txt', text, ids);
      const rows = ids.map((classId) => ({ file: 'a.txt', line: 1, classId }));
      const { merged, categories } = matchYoloClasses(
        rows,
        { file: 'classes.txt', names, origin },
        labels,
      );
      for (const id of ids) assert.ok(merged ? categories[merged[id]] : id < (labels.length || 6));
    });
  });

  it('as data.yaml', () => {
    const samples = [
      'path: &a ../set\nval:\n  - a\n  - b.txt\nnames:\n  0: cat\n  1: dog\nkpt_shape: [17, 3]\nkpt_oks_sigmas: [0.1, 0.2]\n',
      "val: ../valid/images\nnc: 2\nnames: ['cat', 'dog']\ndownload: |\n  x\n",
    ];
    assertValueOrRefusal(fc.oneof(...samples.map(mutantsOf)), (text) => {
      const {
        root = '',
        splits,
        names = [],
        keypointValues = 0,
        keypointSigmas = [],
      } = parseDataYaml('a.yaml', text);
      assert.ok(keypointSigmas.every((each) => typeof each === 'number'));
      const texts = [root, ...Object.values(splits).flat(), ...names];
      assert.ok(
        texts.every((each) => typeof each === 'string') && Number.isInteger(keypointValues),
      );
    });
  });

  it('as data.yaml that nests or multiplies without end', () => {
    const level = (_, i) => `a${i + 1}: &a${i + 1} [${Array(9).fill(`*a${i}`).join(', ')}]`;
    const bomb = `a0: &a0 x\n${Array.from({ length: 12 }, level).join('\n')}\nnames: *a12`;
    for (const opening of ['[', '{a: ', '- ', '? ']) {
      assert.throws(() => parseDataYaml('a.yaml', opening.repeat(20_000)), /levels deep/);
    }
    for (const text of [bomb, 'names: &a [*a]', '&a {<<: *a}', '#'.repeat(3e6)])
      assert.throws(() => parseDataYaml('a.yaml', text), { code: 'INVALID_ANNOTATIONS' });
  });
});
