// Data that is not in the repository. Without it a suite is skipped, except in CI, where it fails.
const { spawnSync } = require('node:child_process');
const { existsSync, mkdtempSync, realpathSync, rmSync } = require('node:fs');
const { tmpdir } = require('node:os');
const { join, resolve } = require('node:path');

const CORPUS = resolve(process.env.HALFBOX_CORPUS ?? join(__dirname, '../../../shared/corpus'));
const NODE_TESTS = '/usr/share/libonnx-testdata/data/node';

function needs(folder) {
  before(function () {
    if (existsSync(folder)) return;
    if (process.env.CI) throw new Error(`CI needs the test data in ${folder}`);
    this.skip();
  });
}

function needsProgram(name) {
  before(function () {
    if (!spawnSync(name, ['--version']).error) return;
    if (process.env.CI) throw new Error(`CI needs ${name}`);
    this.skip();
  });
}

/** Returns a function that gives paths inside a folder that lasts for the enclosing suite. */
function scratchFolder() {
  let folder;
  // The temporary folder is behind a link on macOS, and may have a short name on Windows.
  before(() => (folder = realpathSync.native(mkdtempSync(join(tmpdir(), 'halfbox-')))));
  after(() => {
    try {
      rmSync(folder, { recursive: true, force: true });
    } catch (error) {
      // Windows removes no file that is still open, as those in sharp's cache are.
      if (process.platform !== 'win32') throw error;
    }
  });
  return (...parts) => join(folder, ...parts);
}

const corpus = (...parts) => join(CORPUS, ...parts);

module.exports = { CORPUS, NODE_TESTS, corpus, needs, needsProgram, scratchFolder };
