const assert = require('node:assert/strict');
const { mkdirSync, readdirSync, readFileSync, writeFileSync } = require('node:fs');
const sharp = require('sharp');
const { scratchFolder } = require('./helpers/data');
const { runCli } = require('./helpers/process');
const { rawHeadModel } = require('./helpers/raw-heads');

describe('halfbox detect', () => {
  const scratch = scratchFolder();
  const detect = (...args) => runCli('detect', scratch('model.onnx'), ...args);

  before(async () => {
    const proposals = [
      [32, 40, 32, 32, 0.9, 0],
      [8, 8, 8, 8, 0, 0.5],
    ];
    const names = String.raw`{0: 'cat', 1: '</text>&\x1b[31m'}`;
    writeFileSync(
      scratch('model.onnx'),
      await rawHeadModel('yolov8', proposals, { metadata: { names } }),
    );
    const white = await sharp({
      create: { width: 256, height: 256, channels: 3, background: 'white' },
    })
      .png()
      .toBuffer();
    writeFileSync(scratch('labels.txt'), '\ufeffx \r\n\r\ny\r\n');
    writeFileSync(scratch('utf16.txt'), '\ufeffx\ny', 'utf16le');
    for (const folder of ['a', 'b', 'empty']) mkdirSync(scratch(folder));
    for (const file of ['a/10.png', 'a/2.PNG', 'b/10.png']) writeFileSync(scratch(file), white);
    for (const file of ['a/notes.txt', 'a/._2.png', 'broken.jpg'])
      writeFileSync(scratch(file), 'text');
  });

  it('prints a table, with labels as text', () => {
    const { stdout, status } = detect(scratch('a/10.png'));
    assert.equal(status, 0);
    assert.match(
      stdout,
      /10\.png \(256 × 256\): 2 detections\n.*\n {2}cat +0\.90 +64 +96 +192 +224\n/,
    );
    assert.ok(stdout.includes('</text>&\\u001b[31m'));
  });

  it('prints JSON for files and folders, with options as flags', () => {
    const { stdout } = detect(
      scratch('a'),
      scratch('b/10.png'),
      '--json',
      '--classes',
      '0',
      '--labels',
      scratch('labels.txt'),
      '--score-threshold',
      '0.3',
    );
    const results = JSON.parse(stdout);
    assert.deepEqual(
      results.map(({ file }) => file),
      ['a/2.PNG', 'a/10.png', 'b/10.png'].map((file) => scratch(file)),
    );
    assert.deepEqual(results[0].detections, [
      {
        label: 'x',
        classId: 0,
        score: Math.fround(0.9),
        box: { x1: 64, y1: 96, x2: 192, y2: 224 },
      },
    ]);
  });

  it('draws the boxes, and keeps two inputs of one name apart', async () => {
    assert.equal(detect(scratch('a/10.png'), scratch('b'), '--draw', scratch('out/new')).status, 0);
    assert.deepEqual(readdirSync(scratch('out/new')).sort(), ['10-2.png', '10.png']);
    const pixels = await sharp(scratch('out/new/10.png')).removeAlpha().raw().toBuffer();
    const isWhite = (x, y) => pixels[(y * 256 + x) * 3 + 1] === 255;
    assert.deepEqual(
      [isWhite(64, 160), isWhite(128, 223), isWhite(128, 160), isWhite(230, 160)],
      [false, false, true, true],
    );
  });

  it('replaces its own earlier drawings, but never a photo or an input', () => {
    const photo = readFileSync(scratch('b/10.png'));
    const drawInto = (input) => detect(scratch(input), '--draw', scratch('b')).status;
    assert.deepEqual(['b/10.png', 'a/10.png', 'b/10-2.png'].map(drawInto), [0, 0, 0]);
    assert.deepEqual(readdirSync(scratch('b')).sort(), ['10-2-2.png', '10-2.png', '10.png']);
    assert.deepEqual(readFileSync(scratch('b/10.png')), photo);
  });

  it('goes on past an image that is too wide to draw as a JPEG', async () => {
    const create = { width: 70000, height: 1, channels: 3, background: 'white' };
    await sharp({ create }).tiff({ compression: 'lzw' }).toFile(scratch('wide.tif'));
    const { stdout } = detect(
      scratch('wide.tif'),
      scratch('a/10.png'),
      '--draw',
      scratch('wide'),
      '--json',
    );
    assert.deepEqual(
      JSON.parse(stdout).map(({ error }) => error?.code),
      ['FILE_UNWRITABLE', undefined],
    );
  });

  it('goes on past bad inputs, names them and fails', () => {
    const { stdout, stderr, status } = detect(
      scratch('empty'),
      scratch('broken.jpg'),
      scratch('gone.jpg'),
      scratch('a/10.png'),
      '--json',
    );
    assert.equal(status, 1);
    assert.deepEqual(
      JSON.parse(stdout).map(({ error }) => error?.code),
      ['FILE_NOT_FOUND', 'INVALID_IMAGE', 'FILE_NOT_FOUND', undefined],
    );
    assert.match(stderr, /broken\.jpg.*\[INVALID_IMAGE\]/);
  });

  it('reports a bad option or model in one line', () => {
    for (const [result, message] of [
      [
        detect(scratch('a'), '--precision', 'int8'),
        /precision must be one of .*\[INVALID_ARGUMENT\]/,
      ],
      [detect(scratch('a'), '--labels', scratch('utf16.txt')), /not UTF-8/],
      [detect(scratch('a'), '--iou-threshold', '0,5'), /Give a number/],
      [detect(scratch('a'), '--draw', scratch('broken.jpg')), /\[FILE_UNWRITABLE\]/],
      [runCli('detect', scratch('broken.jpg'), scratch('a')), /\[INVALID_MODEL\]/],
    ]) {
      assert.deepEqual(
        [result.status, result.stdout, result.stderr.trim().split('\n').length],
        [1, '', 1],
      );
      assert.match(result.stderr, message);
    }
  });
});
