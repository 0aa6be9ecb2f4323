const assert = require('node:assert/strict');
const { execFileSync, spawnSync } = require('node:child_process');
const fs = require('node:fs');
const { FORMATS } = require('../dist/cli/detect/formats');
const { Pictures } = require('../dist/cli/detect/pictures');
const { report } = require('../dist/cli/detect/report');
const { toFile, toFolder } = require('../dist/cli/detect/sinks');
const { Progress } = require('../dist/cli/progress');
const { scratchFolder } = require('./helpers/data');
const { ROOT } = require('./helpers/process');

describe("halfbox detect's result files", () => {
  const scratch = scratchFolder();
  const read = (name) => fs.readFileSync(scratch(name), 'utf8');
  before(function () {
    if (process.platform === 'win32') this.skip();
  });
  beforeEach(() => fs.writeFileSync(scratch('r.json'), 'earlier'));
  afterEach(() => assert.doesNotMatch(fs.readdirSync(scratch()).join(), /\.tmp/));

  const options = { inputs: new Set(), end: ']', overwrite: true };
  async function save(name) {
    const sink = await toFile(scratch(name), options);
    await sink.write('[1');
    await sink.close(true);
  }

  it('are well-formed after each entry of a new file', async () => {
    const sink = await toFile(scratch('growing.json'), options);
    const seen = [];
    for (const text of ['[', '"é"', ',2']) {
      await sink.write(text);
      seen.push(read('growing.json'));
    }
    await sink.close(true);
    assert.deepEqual(seen, ['[]', '["é"]', '["é",2]']);
  });

  it('do not replace the earlier ones after a crash', async () => {
    function* steps() {
      yield { entry: { file: 'a.png', detections: [] }, input: 0, expected: 2 };
      throw new Error('crash');
    }
    const sink = await toFile(scratch('r.json'), options);
    const pictures = await Pictures.open({}, options.inputs);
    const outputs = { format: FORMATS.json(), sink, pictures, progress: new Progress() };
    await assert.rejects(report(steps(), { files: ['a.png'], failures: [] }, outputs), /crash/);
    assert.equal(read('r.json'), 'earlier');
  });

  it("keep a file's mode, and go through a symlink, even one to nothing", async () => {
    fs.chmodSync(scratch('r.json'), 0o660);
    for (const target of ['r.json', 'later.json']) {
      fs.symlinkSync(target, scratch(`to-${target}`));
      await save(`to-${target}`);
      assert.equal(read(target), '[1]');
    }
    fs.writeFileSync(scratch('label.txt'), 'earlier', { mode: 0o600 });
    await (await toFolder(scratch(), options)).write('new', 'label');
    const modeOf = (name) => fs.statSync(scratch(name)).mode & 0o777;
    assert.deepEqual(
      [modeOf('r.json'), modeOf('label.txt'), read('label.txt')],
      [0o660, 0o600, 'new'],
    );
  });

  it('go into a FIFO', async () => {
    execFileSync('mkfifo', [scratch('fifo')]);
    const [text] = await Promise.all([fs.promises.readFile(scratch('fifo'), 'utf8'), save('fifo')]);
    assert.deepEqual([text, fs.statSync(scratch('fifo')).isFIFO()], ['[1]', true]);
  });

  it('go into the very file that a descriptor has open', async () => {
    const descriptor = fs.openSync(scratch('r.json'), 'r+');
    const sink = await toFile(`/dev/fd/${descriptor}`, options);
    await sink.write('[1234567');
    await sink.close(true);
    assert.equal(read('r.json'), '[1234567]');
    assert.equal(fs.fstatSync(descriptor).ino, fs.statSync(scratch('r.json')).ino);
    fs.closeSync(descriptor);
  });

  it('end at a whole entry when the disk is full', () => {
    const script = `require('./dist/cli/detect/result-file').toNewFile(process.argv[1], ']').then(async (sink) => {
    for (let text = '['; ; text = text === '[' ? '"first"' : ',"later"') await sink.write(text);
  })`;
    const args = [
      '-c',
      'ulimit -f 1; exec "$@"',
      'sh',
      process.execPath,
      '-e',
      script,
      scratch('full.json'),
    ];
    assert.match(String(spawnSync('sh', args, { cwd: ROOT }).stderr), /EFBIG/);
    assert.equal(JSON.parse(read('full.json')).at(-1), 'later');
  });
});
