const { spawnSync } = require('node:child_process');
const { join } = require('node:path');

const ROOT = join(__dirname, '../..');

function runNode(args, env = {}) {
  const options = { cwd: ROOT, env: { ...process.env, ...env }, encoding: 'utf8', timeout: 50_000 };
  return spawnSync(process.execPath, args, options);
}

/** Runs the body of an async function in a new process, with the package as `halfbox`. */
const runScript = (body, env) =>
  runNode(['-e', `const halfbox = require('halfbox'); (async () => { ${body} })()`], env);

const runCli = (...args) => runNode([join(ROOT, 'bin/halfbox.js'), ...args]);

module.exports = { ROOT, runCli, runNode, runScript };
