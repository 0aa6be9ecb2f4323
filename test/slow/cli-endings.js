// Ends the command in the ways that a real run ends: npx mocha test/slow/cli-endings.js
const assert = require('node:assert/strict');
const { spawn, spawnSync } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const { join } = require('node:path');
const sharp = require('sharp');
const { scratchFolder } = require('../helpers/data');
const { ROOT } = require('../helpers/process');
const { rawHeadModel } = require('../helpers/raw-heads');

describe("halfbox detect's results, however the run ends", () => {
  const scratch = scratchFolder();
  const command = (args) => [join(ROOT, 'bin/halfbox.js'), 'detect', 'model.onnx', ...args];
  const read = (name) => fs.readFileSync(scratch(name), 'utf8');

  before(async function () {
    if (process.platform === 'win32') this.skip();
    // Nothing is assumed about this model, so no warning comes ahead of the results.
    const metadata = {
      names: "['cat']",
      author: 'Ultralytics',
      'halfbox.family': '{"extends": "yolov8"}',
    };
    const model = await rawHeadModel('yolov8', [[32, 40, 16, 32, 0.5]], { metadata });
    fs.writeFileSync(scratch('model.onnx'), model);
    const create = { width: 64, height: 64, channels: 3, background: 'white' };
    await sharp({ create }).toFile(scratch('a.png'));
  });
  beforeEach(() => fs.writeFileSync(scratch('r.json'), 'earlier'));
  afterEach(() => assert.doesNotMatch(fs.readdirSync(scratch()).join(), /\.tmp/));

  /** Resolves once there are results, which the error of the second input shows. */
  async function startLongRun() {
    const child = spawn(process.execPath, command(['-', '-o', 'r.json']), { cwd: scratch() });
    child.stdin.end(`a.png\ngone.png\n${'a.png\n'.repeat(20_000)}`);
    await once(child.stderr, 'data');
    return child;
  }

  it('are closed and saved after a hang-up, even one that comes twice', async () => {
    const child = await startLongRun();
    child.kill('SIGHUP');
    setImmediate(() => child.kill('SIGHUP'));
    assert.deepEqual(await once(child, 'exit'), [129, null]);
    assert.equal(JSON.parse(read('r.json'))[0].file, 'a.png');
  });

  it('leave the earlier ones whole when the process is killed', async () => {
    const child = await startLongRun();
    child.kill('SIGKILL');
    await once(child, 'exit');
    assert.equal(read('r.json'), 'earlier');
  });

  it('are complete when stderr has no reader', async () => {
    const args = ['a.png', 'gone.png', 'a.png', 'a.png', '--draw', 'drawn', '-o', 'r.json'];
    const child = spawn(process.execPath, command(args), { cwd: scratch() });
    child.stderr.destroy();
    await once(child, 'exit');
    assert.equal(JSON.parse(read('r.json')).length, 4);
  });

  it('leave the earlier ones, or else end at a whole entry, when the disk is full', () => {
    function fillDisk(output) {
      const limited = ['-c', 'ulimit -f 4; exec "$@"', 'sh', process.execPath];
      const { status, stderr } = spawnSync('sh', [...limited, ...command(['-', '-o', output])], {
        cwd: scratch(),
        input: 'a.png\n'.repeat(99),
        encoding: 'utf8',
      });
      assert.deepEqual([status, /EFBIG.*FILE_UNWRITABLE/.test(stderr)], [1, true]);
      return read(output);
    }
    assert.equal(fillDisk('r.json'), 'earlier');
    assert.equal(JSON.parse(fillDisk('new.json')).at(-1).detections.length, 1);
  });

  it('leave the earlier ones when none of the inputs is there', () => {
    const { stderr } = spawnSync(process.execPath, command(['photoz', '-o', 'r.json']), {
      cwd: scratch(),
    });
    assert.match(String(stderr), /Kept the earlier r\.json/);
    assert.equal(read('r.json'), 'earlier');
  });
});
