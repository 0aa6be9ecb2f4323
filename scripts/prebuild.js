// Builds this platform's prebuild, so that a packed tarball needs no compiler.
const { execFileSync } = require('node:child_process');
const { cpSync, existsSync, realpathSync } = require('node:fs');
const { join } = require('node:path');

// prebuildify would download the newest Node's headers. For N-API, the running Node's are as good.
const prefix = join(realpathSync(process.execPath), '..', '..');
const headers = existsSync(join(prefix, 'include', 'node', 'node_api.h')) && {
  npm_config_nodedir: prefix,
};
const args = [
  require.resolve('prebuildify/bin.js'),
  '--napi',
  '--strip',
  '--target',
  process.versions.node,
];
// stdout belongs to `npm pack`, whose callers read the tarball's name from it.
execFileSync(process.execPath, args, {
  env: { JOBS: 'max', ...headers, ...process.env },
  stdio: ['ignore', 2, 2],
});
// prebuildify moves the addon, and the tests look for it where it was built.
cpSync(
  join('prebuilds', `${process.platform}-${process.arch}`, 'halfbox.node'),
  join('build', 'Release', 'halfbox.node'),
);
