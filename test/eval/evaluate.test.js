const assert = require('node:assert/strict');
const { mkdirSync, writeFileSync } = require('node:fs');
const { dirname } = require('node:path');
const sharp = require('sharp');
const { evaluate } = require('../..');
const { pairFiles } = require('../../dist/eval/pair-files');
const { scratchFolder } = require('../helpers/data');
const { runCli } = require('../helpers/process');
const { rawHeadModel } = require('../helpers/raw-heads');

// In every image, the model sees a cat at [16, 16, 32, 32] and, faintly, a hot dog at [0, 0, 8, 8].
const PROPOSALS = [
  [32, 32, 32, 32, 0.9, 0],
  [4, 4, 8, 8, 0, 0.01],
];
const [CAT, HOT_DOG] = ['0 0.5 0.5 0.5 0.5', '1 0.0625 0.0625 0.125 0.125'];
const COCO = {
  images: [
    { id: 2, file_name: 'b.png' },
    { id: 1, file_name: 'C:\\export\\a.png', width: 64, height: 64 },
  ],
  categories: [
    { id: 0, name: 'Hot_Dog' },
    { id: 17, name: 'cat' },
  ],
  annotations: [
    { image_id: 1, category_id: 17, bbox: [16, 16, 32, 32] },
    { image_id: 2, category_id: 0, bbox: [0, 0, 8, 8] },
  ],
};
/** The true cat comes first among equals, and the true hot dog second. */
const EXPECTED = [
  ['cat', 1],
  ['hot dog', 0.5],
];

describe('evaluate', () => {
  const scratch = scratchFolder();
  let count = 0;
  function save(files) {
    const folder = scratch(`labels-${++count}`);
    for (const [name, text] of Object.entries(files)) {
      mkdirSync(dirname(`${folder}/${name}`), { recursive: true });
      writeFileSync(`${folder}/${name}`, text);
    }
    return folder;
  }
  const saveJson = (value) =>
    `${save({ 'a.json': typeof value === 'string' ? value : JSON.stringify(value) })}/a.json`;
  const run = (annotations, options, images = scratch('images')) =>
    evaluate(scratch('model.onnx'), images, { annotations, ...options });
  const byClass = (result) =>
    result.byClass.map(({ label, mAP }) => [label.toLowerCase().replace('_', ' '), mAP]).sort();

  before(async () => {
    const metadata = { names: "{0: 'cat', 1: 'hot dog'}" };
    writeFileSync(scratch('model.onnx'), await rawHeadModel('yolov8', PROPOSALS, { metadata }));
    mkdirSync(scratch('images/more'), { recursive: true });
    const create = { width: 64, height: 64, channels: 3, background: 'white' };
    for (const name of ['a.png', 'more/b.png'])
      await sharp({ create }).toFile(scratch('images', name));
  });

  it('matches COCO categories by name, whatever their ids, with a BOM and CRLF', async () => {
    const result = await run(
      saveJson(`\ufeff${JSON.stringify(COCO, null, 1).replaceAll('\n', '\r\n')}`),
    );
    assert.deepEqual(byClass(result), EXPECTED);
    const { mAP, bySize, pictures, scoreThreshold, warnings } = result;
    assert.deepEqual(
      [mAP, bySize, pictures, scoreThreshold, warnings],
      [0.75, { small: 0.75, medium: 1, large: null }, 2, 0.001, []],
    );
  });

  it('reads YOLO labels as people save them', async () => {
    for (const files of [
      { 'a.txt': CAT, 'more/b.txt': HOT_DOG },
      {
        'a.txt': `\ufeff\r\n ${CAT.replaceAll(' ', '\t')} \r\n\r\n`,
        'b.TXT': `${HOT_DOG}\r`,
        '._a.txt': '\0',
      },
      { 'a.txt': '0.0 0.25 0.25 0.75 0.25 7.5e-1 .75', 'b.txt': HOT_DOG },
      {
        'classes.txt': 'hot dog\ncat',
        'a.txt': CAT.replace('0', '1'),
        'b.txt': HOT_DOG.replace('1', '0'),
      },
    ]) {
      assert.deepEqual(byClass(await run(save(files))), EXPECTED);
    }
  });

  it('counts false boxes in an image with no labels, or with an empty file', async () => {
    for (const files of [{}, { 'a.txt': '' }]) {
      assert.deepEqual(byClass(await run(save({ ...files, 'b.txt': CAT }))), [['cat', 0.5]]);
    }
  });

  it('names a malformed line or entry', async () => {
    const withAnnotation = (change) =>
      saveJson({
        ...COCO,
        annotations: [COCO.annotations[0], { ...COCO.annotations[1], ...change }],
      });
    const lines = [
      '0 0,5 0,5 0,5 0,5',
      '0 0.5 0.5 0.5',
      `${CAT} 0.9`,
      '0 32 32 8 8',
      '2 0.5 0.5 0.5 0.5',
      'cat 0.5 0.5 0.5 0.5',
    ];
    for (const [annotations, message] of [
      ...lines.map((line) => [save({ 'a.txt': `${CAT}\r\n\r\n${line}` }), /a\.txt, line 3: /]),
      [save({ 'z.txt': CAT }), /no label file for any image/],
      [withAnnotation({ bbox: [1, 2, null, 4] }), /annotations\[1\]: bbox/],
      [withAnnotation({ category_id: 5 }), /annotations\[1\]: category_id/],
      [saveJson('{\n"images": [],\n}'), /line 3: it is not JSON/],
      [saveJson([]), /no "images" list/],
      [
        saveJson({
          ...COCO,
          categories: [
            { id: 0, name: 'x' },
            { id: 17, name: 'y' },
          ],
        }),
        /Set labels/,
      ],
    ]) {
      await assert.rejects(run(annotations), { code: 'INVALID_ANNOTATIONS', message });
    }
  });

  it('says what it left out, and goes on past a bad image', async () => {
    const bad = `${save({ 'bad.jpg': 'text' })}/bad.jpg`;
    const images = [
      { id: 1, file_name: 'a.png', width: 9, height: 9 },
      { id: 2, file_name: 'bad.jpg' },
      { id: 3, file_name: 'gone.jpg' },
    ];
    const annotations = [COCO.annotations[0], { ...COCO.annotations[1], image_id: 1 }];
    const categories = [{ id: 0, name: 'yak' }, COCO.categories[1]];
    const { mAP, warnings, failed } = await run(saveJson({ images, annotations, categories }), {}, [
      scratch('images'),
      bad,
    ]);
    assert.deepEqual([mAP, failed.map(({ error }) => error.code)], [0.5, ['INVALID_IMAGE']]);
    assert.match(
      warnings.join('\n'),
      /not found: gone\.jpg\n.*not listed.*b\.png\n.*score 0.*yak\n.*another size.*a\.png$/,
    );
  });

  it('names a folder that is not there', async () => {
    const missing = { code: 'FILE_NOT_FOUND', message: /gone$/ };
    await assert.rejects(run(scratch('gone')), missing);
    await assert.rejects(run(saveJson(COCO), {}, scratch('gone')), missing);
  });

  it('scores only the classes that are kept', async () => {
    assert.deepEqual(byClass(await run(saveJson(COCO), { classes: ['hot dog'] })), [
      ['hot dog', 0.5],
    ]);
  });

  it('pairs files with names by their last folders, and never guesses', () => {
    assert.deepEqual(
      pairFiles(['/x/val/1', '/x/train/1', '/x/2'], ['train/1', 'val\\1', 'test/1'], ''),
      [1, 0, undefined],
    );
    assert.throws(() => pairFiles(['/a/1', '/b/1'], ['1'], ''), /could belong to \/a\/1 or/);
  });

  it('is a command, with both precisions side by side', () => {
    const cli = (...flags) =>
      runCli(
        'eval',
        scratch('model.onnx'),
        scratch('images'),
        '--annotations',
        saveJson(COCO),
        ...flags,
      );
    assert.equal(JSON.parse(cli('--json', '--score-threshold', '0.25').stdout).mAP50, 0.5);
    assert.match(
      cli('--precision', 'fp32,fp16').stdout,
      / +fp32 +fp16\nmAP +0\.7500 +0\.7500\n[^]*images per second/,
    );
    assert.deepEqual(Object.keys(JSON.parse(cli('--precision', 'both', '--json').stdout)), [
      'fp32',
      'fp16',
    ]);
  });
});
