const assert = require('node:assert/strict');
const { spawn, spawnSync } = require('node:child_process');
const { once } = require('node:events');
const { mkdirSync, readdirSync, readFileSync, writeFileSync } = require('node:fs');
const { join } = require('node:path');
const sharp = require('sharp');
const { uniqueNames } = require('../dist/cli/detect/names');
const { scratchFolder } = require('./helpers/data');
const { ROOT } = require('./helpers/process');
const { rawHeadModel } = require('./helpers/raw-heads');

describe("halfbox detect's inputs and outputs", () => {
  const scratch = scratchFolder();
  const command = (args) => [
    join(ROOT, 'bin/halfbox.js'),
    'detect',
    'model.onnx',
    ...args.split(' '),
  ];
  const detect = (args, input) =>
    spawnSync(process.execPath, command(args), { cwd: scratch(), input, encoding: 'utf8' });
  const filesOf = ({ stdout }) =>
    stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line).file);
  const YOLO = '0 0.500000 0.625000 0.250000 0.500000\n';
  let png;

  before(async () => {
    const metadata = {
      names: `{0: '=SUM(1,"2")'}`,
      // With these nothing is assumed, so stderr stays empty.
      author: 'Ultralytics',
      'halfbox.family': '{"extends": "yolov8"}',
    };
    writeFileSync(
      scratch('model.onnx'),
      await rawHeadModel('yolov8', [[32, 40, 16, 32, 0.5]], { metadata }),
    );
    png = await sharp({ create: { width: 64, height: 64, channels: 3, background: 'white' } })
      .png()
      .toBuffer();
    for (const folder of ['a/deep', 'b']) mkdirSync(scratch(folder), { recursive: true });
    for (const file of ['a/007.png', 'a/deep/7.png', 'b/007.png', '@[1].png'])
      writeFileSync(scratch(file), png);
  });

  it('takes patterns, and a file whose name only looks like one', () => {
    const result = detect('a/**/* @[1].png *.gif --format jsonl');
    assert.deepEqual(
      [filesOf(result), result.status],
      [['*.gif', 'a/007.png', 'a/deep/7.png', '@[1].png'], 1],
    );
    assert.match(result.stderr, /1 of 4 inputs failed: \*\.gif\n$/);
  });

  it('takes an image or a list of files on stdin', () => {
    assert.equal(detect('- --format yolo', png).stdout, YOLO);
    assert.deepEqual(filesOf(detect('- --format jsonl', '\ufeffb/007.png\r\n\r\n@[1].png\r\n')), [
      'b/007.png',
      '@[1].png',
    ]);
  });

  it('takes a list with quotes, stray spaces or NULs', () => {
    const list = '"b/007.png"\0 a/007.png \0';
    assert.deepEqual(filesOf(detect('- --format jsonl', list)), ['b/007.png', 'a/007.png']);
  });

  it('refuses several images on stdin, without waiting for their end', async () => {
    const output = process.platform === 'win32' ? '' : ' -o /dev/stdout';
    const child = spawn(process.execPath, command(`-${output} --json`), { cwd: scratch() });
    child.stdin.write(Buffer.concat([png, png]));
    const [{ error }] = JSON.parse((await child.stdout.toArray()).join(''));
    assert.match(error.message, /several images on stdin/);
  });

  it('says when a name is not UTF-8', function () {
    if (process.platform !== 'linux') this.skip();
    const latin1 = (path) => Buffer.concat([Buffer.from(scratch()), Buffer.from(path, 'latin1')]);
    mkdirSync(latin1('/old/\xe9t\xe9'), { recursive: true });
    for (const path of ['/old/caf\xe9.png', '/old/\xe9t\xe9/a.png'])
      writeFileSync(latin1(path), png);
    const list = Buffer.from('old/caf\xe9.png\nb/007.png\n', 'latin1');
    assert.deepEqual(
      JSON.parse(detect('old old/*/*.png - --json', list).stdout).map(
        ({ error }) => error && /its name is not UTF-8/.test(error.message),
      ),
      [true, true, true, undefined],
    );
  });

  it('writes no text under the name of an image or a video', () => {
    assert.match(detect('a -o x.MP4 --json --overwrite').stderr, /give --draw/);
    assert.doesNotMatch(readdirSync(scratch()).join(), /x\.MP4/);
  });

  it('writes CSV in which no name is a formula, and no progress off a terminal', () => {
    const { stdout, stderr } = detect('@[1].png -o out/r.csv');
    assert.equal(stdout + stderr, '');
    assert.equal(
      readFileSync(scratch('out/r.csv'), 'utf8').split('\n')[1],
      `"'@[1].png","'=SUM(1,""2"")",0,0.5,24,24,40,56,64,64,,`,
    );
  });

  it("writes COCO results, with ids that stay apart or with an annotation file's", () => {
    const results = (args) =>
      JSON.parse(detect(`${args} --format coco`).stdout).map((each) => [
        each.image_id,
        each.category_id,
        each.bbox,
      ]);
    const bbox = [24, 24, 16, 32];
    assert.deepEqual(results('a b a/deep'), [
      [7, 0, bbox],
      ['007-2', 0, bbox],
      ['7', 0, bbox],
    ]);
    const [images, categories] = [
      [{ id: 5, file_name: '007.png' }],
      [{ id: 9, name: '=SUM(1,"2")' }],
    ];
    writeFileSync(scratch('truth.json'), JSON.stringify({ images, categories, annotations: [] }));
    assert.deepEqual(results('b --annotations truth.json'), [[5, 9, bbox]]);
  });

  it('writes one YOLO file for each image, and replaces labels only when told', () => {
    assert.equal(detect('a b --format yolo -o labels').status, 0);
    assert.deepEqual(readdirSync(scratch('labels')).sort(), ['007-2.txt', '007.txt']);
    writeFileSync(scratch('labels/007.txt'), 'drawn');
    assert.match(detect('a --format yolo -o labels').stderr, /--overwrite/);
    assert.equal(readFileSync(scratch('labels/007.txt'), 'utf8'), 'drawn');
    detect('a --format yolo -o labels --overwrite');
    assert.equal(readFileSync(scratch('labels/007.txt'), 'utf8'), YOLO);
  });

  it('never writes its results over an input or a photo', () => {
    for (const args of [
      'a -o b/../a/007.png --overwrite',
      'a -o model.onnx --overwrite',
      '-o a/007.png b/007.png',
    ]) {
      assert.match(detect(args).stderr, /FILE_UNWRITABLE/);
    }
    assert.deepEqual(readFileSync(scratch('a/007.png')), png);
  });

  it('gives no two images or frames one name', () => {
    const nameOf = uniqueNames(['x/a.jpg', 'y/A.png', 'a-2.jpg', 'v.mp4', 'v_000001.jpg']);
    assert.deepEqual(
      [nameOf(0), nameOf(1), nameOf(2), nameOf(3, 1), nameOf(4)],
      ['a', 'A-3', 'a-2', 'v-2_000001', 'v_000001'],
    );
  });

  describe('on a long list', () => {
    async function start() {
      const child = spawn(process.execPath, command('- --json'), { cwd: scratch() });
      child.stdin.end('a/007.png\n'.repeat(100_000));
      child.printed = '';
      const errors = child.stderr.toArray();
      child.ended = once(child, 'close').then(async ([status]) => [
        status,
        (await errors).join(''),
      ]);
      await new Promise((resolve) =>
        child.stdout.on('data', (text) => (child.printed += text).includes('file') && resolve()),
      );
      return child;
    }

    for (const [signal, status] of Object.entries({ SIGINT: 130, SIGHUP: 129 })) {
      it(`streams, and closes its JSON on ${signal}`, async function () {
        if (process.platform === 'win32') this.skip();
        const child = await start();
        child.kill(signal);
        assert.deepEqual(await child.ended, [status, '']);
        assert.equal(JSON.parse(child.printed)[0].file, 'a/007.png');
      });
    }

    it('ends quietly when its reader leaves', async () => {
      const child = await start();
      child.stdout.destroy();
      assert.deepEqual(await child.ended, [0, '']);
    });
  });
});
