const assert = require('node:assert/strict');
const { cpSync, existsSync, readFileSync, renameSync } = require('node:fs');
const { join } = require('node:path');
const asar = require('@electron/asar');
const { build } = require('../../examples/electron/package.json');
const { scratchFolder } = require('../helpers/data');
const { ROOT, runNode } = require('../helpers/process');
const { assertFindsCodes, SAMPLE_IMAGE } = require('../helpers/sample');

const ADDON = 'build/Release/halfbox.node';

/** Copies a package and what it depends on, less what the example never loads. */
function install(name, modules) {
  const source = join(ROOT, 'node_modules', name);
  if (!existsSync(source) || existsSync(join(modules, name))) return;
  const filter = (path) => !/napi-v6.\w/.test(path) || path.includes(process.platform);
  cpSync(source, join(modules, name), { recursive: true, filter });
  if (name !== 'onnxruntime-node') installNeeds(source, modules);
}

function installNeeds(folder, modules) {
  const { dependencies, optionalDependencies, peerDependencies } = JSON.parse(
    readFileSync(join(folder, 'package.json')),
  );
  for (const name of Object.keys({
    ...dependencies,
    ...optionalDependencies,
    ...peerDependencies,
  })) {
    install(name, modules);
  }
}

describe('the Electron example, from a real archive under a fake of Electron', () => {
  const scratch = scratchFolder();
  before(function () {
    if (process.platform === 'win32') this.skip();
    cpSync(join(ROOT, 'examples/electron'), scratch('app'), { recursive: true });
    for (const name of ['dist', 'sample', 'package.json', ADDON]) {
      cpSync(join(ROOT, name), scratch('app/node_modules/halfbox', name), { recursive: true });
    }
    installNeeds(ROOT, scratch('app/node_modules'));
  });

  async function run(folder, patterns) {
    await asar.createPackageWithOptions(scratch('app'), scratch('app.asar'), {
      unpack: `{${patterns}}`,
    });
    cpSync(scratch('app.asar'), scratch(folder, 'app.asar'));
    renameSync(scratch('app.asar.unpacked'), scratch(folder, 'app.asar.unpacked'));
    const args = [join(__dirname, 'fake-electron.js'), scratch(folder, 'app.asar'), SAMPLE_IMAGE];
    const { stdout, stderr } = runNode(args, { HALFBOX_PREBUILD: undefined });
    assert.equal(stderr, '');
    return stdout.trim().split('\n');
  }

  it('detects with the model inside the archive and the libraries beside it, and quits', async () => {
    const [detections, last] = await run('right', build.asarUnpack);
    assertFindsCodes(JSON.parse(detections));
    assert.equal(last, 'quit');
  });

  it("names the fix when the runtime's library was left in the archive", async () => {
    const [message] = await run(
      'wrong',
      build.asarUnpack.filter((pattern) => !pattern.includes('onnxruntime')),
    );
    assert.match(message, /^RUNTIME_UNAVAILABLE .*app\.asar\.unpacked.*unpack its bin folder/);
  });

  it('has an addon that cannot make external buffers', () => {
    assert.doesNotMatch(
      readFileSync(join(ROOT, ADDON), 'latin1'),
      /napi_create_external_(array)?buffer/,
    );
  });
});
