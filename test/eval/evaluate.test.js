const assert = require('node:assert/strict');
const { createHash } = require('node:crypto');
const { once } = require('node:events');
const { mkdirSync, readFileSync, writeFileSync } = require('node:fs');
const { join } = require('node:path');
const { pathToFileURL } = require('node:url');
const sharp = require('sharp');
const { evaluate } = require('../..');
const { readTruthInWorker } = require('../../dist/eval/client');
const { pairFiles } = require('../../dist/eval/pair-files');
const { scratchFolder } = require('../helpers/data');
const { runCli } = require('../helpers/process');
const { rawHeadModel } = require('../helpers/raw-heads');
const { folderSaver } = require('./data-sets');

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
  const save = folderSaver(scratch);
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

  it('takes a data.yaml alone, and says what it matched', async () => {
    const png = readFileSync(scratch('images/a.png'));
    const root = save({
      'data.yaml': 'val: images/val\nnames: [hot dog, cat]',
      ...{ 'images/val/a.png': png, 'images/val/b.png': png, 'images/val/c.png': png },
      'labels/val/a.txt': `1${CAT.slice(1)}\n1${CAT.slice(1)}`,
      'labels/val/b.txt': `0${HOT_DOG.slice(1)}`,
    });
    const yaml = join(root, 'data.yaml');
    const result = await evaluate(scratch('model.onnx'), yaml);
    assert.deepEqual(byClass(result), EXPECTED);
    assert.deepEqual(result.matched, {
      format: 'yolo',
      annotations: yaml,
      namesFrom: yaml,
      images: { withObjects: 2, empty: 0, unlabelled: 1, notFound: 0 },
      classesBy: 'name',
      classes: [
        { label: 'hot dog', classIds: [1], objects: 1 },
        { label: 'cat', classIds: [0], objects: 1 },
      ],
      objects: { scored: 2, crowds: 0, repeated: 1, inOtherClasses: 0, inFailedImages: 0 },
    });
    const { stdout, stderr } = runCli('eval', scratch('model.onnx'), yaml);
    assert.match(
      stdout,
      /^images +2 with objects, 1 with no label file\nclasses +2 matched by name\nobjects +2 scored, 1 left out as repeats$/m,
    );
    assert.match(stderr, /no label file for 1 of 3 images/);
  });

  it('counts false boxes in an image with no labels', async () => {
    assert.deepEqual(byClass(await run(save({ 'b.txt': CAT }))), [['cat', 0.5]]);
  });

  it('explains an mAP near zero', async () => {
    const { mAP, warnings } = await run(save({ 'a.txt': `1${CAT.slice(1)}`, 'b.txt': '' }));
    assert.equal(mAP, 0);
    assert.match(warnings.join('\n'), /finds hot dog as cat \(1 of 1 object\).*\n.*near zero/);
  });

  it('is not altered by a callback that rejects, or by later changes to its arguments', async () => {
    const [images, classes, seen] = [[scratch('images')], ['hot dog'], []];
    const onProgress = ({ done }) => {
      seen.push(done);
      return Promise.reject(new Error('rejected'));
    };
    const options = { annotations: pathToFileURL(saveJson(COCO)), classes, onProgress };
    const warned = once(process, 'warning');
    const running = evaluate(scratch('model.onnx'), images, options);
    [images[0], classes[0], options.annotations.pathname] = ['gone', 'cat', '/gone'];
    options.scoreThreshold = 0.99;
    const result = await running;
    assert.deepEqual([byClass(result), seen], [[['hot dog', 0.5]], [1, 2]]);
    assert.equal(result.matched.objects.inOtherClasses, 1);
    assert.match((await warned)[0].message, /onProgress failed.*rejected/);
  });

  it('ends with the error that onProgress throws', async () => {
    const error = new Error('stop');
    const onProgress = () => {
      throw error;
    };
    await assert.rejects(run(saveJson(COCO), { onProgress }), (thrown) => thrown === error);
  });

  it('honours an abort while it reads, and while it scores', async () => {
    const [reading, scoring] = [new AbortController(), new AbortController()];
    const request = { images: [scratch('images')], annotations: saveJson(COCO), labels: ['cat'] };
    const read = readTruthInWorker(request, reading.signal);
    reading.abort();
    await assert.rejects(read, { code: 'ABORTED' });
    const options = { signal: scoring.signal, onProgress: () => scoring.abort() };
    await assert.rejects(run(saveJson(COCO), options), { code: 'ABORTED' });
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

  it('pairs files with names by their last folders, and never guesses', () => {
    assert.deepEqual(
      pairFiles(['/x/val/1', '/x/train/1', '/x/2'], ['train/1', 'val\\1', 'test/1'], ''),
      [1, 0, undefined],
    );
    assert.throws(() => pairFiles(['/a/1', '/b/1'], ['1'], ''), /could belong to \/a\/1 or/);
  });

  it('writes one page with the figures of the JSON, where names stay text', () => {
    const label = '</script><!--<img src=x onerror=alert(1)>$&';
    const root = save({
      'labels.txt': `${label}\nhot dog`,
      "images/a'&amp;.png": readFileSync(scratch('images/a.png')),
      "labels/a'&amp;.txt": `${CAT}\n0 0.9 0.9 0.1 0.1`,
    });
    const cli = (...flags) =>
      runCli('eval', scratch('model.onnx'), root, '--labels', join(root, 'labels.txt'), ...flags);
    const { analysis, report } = JSON.parse(
      cli('--json', '--report', join(root, 'new/out')).stdout,
    );
    assert.equal(report, join(root, 'new/out/report.html'));
    assert.deepEqual([analysis.best.f1, analysis.worstImages[0].missed[0].label], [2 / 3, label]);

    const page = readFileSync(report, 'utf8');
    const [json, script] = Array.from(
      page.matchAll(/<script[^>]*>([^]*?)<\/script>/g),
      (match) => match[1],
    );
    const { results, photos } = JSON.parse(json);
    assert.deepEqual(results[0].analysis, analysis);
    assert.match(photos[0][1], /^data:image\/jpeg;base64,/);
    assert.doesNotMatch(json, /</);
    assert.doesNotMatch(script, /innerHTML|insertAdjacentHTML|<!--/);
    const hash = createHash('sha256').update(script).digest('base64');
    assert.ok(page.includes(`default-src 'none'; img-src data:; script-src 'sha256-${hash}'`));
  });

  it('refuses a place for the report before any image runs', async () => {
    const options = { report: scratch('model.onnx/out'), onProgress: assert.fail };
    await assert.rejects(run(saveJson(COCO), options), { code: 'FILE_UNWRITABLE' });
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
