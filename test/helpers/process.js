const { spawnSync } = require('node:child_process');
const { join } = require('node:path');

const ROOT = join(__dirname, '../..');

/** Mocha's own timeout cannot interrupt a synchronous child, so a slightly shorter one does. */
function runNode(args, env = {}) {
  const options = {
    cwd: ROOT,
    env: { ...process.env, ...env },
    encoding: 'utf8',
    timeout: 110_000,
  };
  const result = spawnSync(process.execPath, args, options);
  if (result.error) throw result.error;
  return result;
}

/** Runs the body of an async function in a new process, with the package as `halfbox`. */
const runScript = (body, env) =>
  runNode(['-e', `const halfbox = require('halfbox'); (async () => { ${body} })()`], env);

const runCli = (...args) => runNode([join(ROOT, 'bin/halfbox.js'), ...args]);

module.exports = { ROOT, runCli, runNode, runScript };
