// Data that is not in the repository. Without it a suite is skipped, except in CI, where it fails.
const { spawnSync } = require('node:child_process');
const { existsSync, mkdtempSync, rmSync } = require('node:fs');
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
  before(() => (folder = mkdtempSync(join(tmpdir(), 'halfbox-'))));
  after(() => rmSync(folder, { recursive: true, force: true }));
  return (...parts) => join(folder, ...parts);
}

const corpus = (...parts) => join(CORPUS, ...parts);

module.exports = { CORPUS, NODE_TESTS, corpus, needs, needsProgram, scratchFolder };
