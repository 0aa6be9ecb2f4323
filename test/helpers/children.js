const { spawn } = require('node:child_process');
const { createInterface } = require('node:readline');
const { ROOT } = require('./process');

/** Returns a function that starts processes, which are killed after the enclosing test. */
function children() {
  const started = [];
  afterEach(() => started.splice(0).forEach((child) => child.kill('SIGKILL')));
  return (program, args, env) => {
    const child = spawn(program, args, {
      cwd: ROOT,
      env: { ...process.env, ...env },
      stdio: ['ignore', 'pipe', 'inherit'],
    });
    const lines = createInterface({ input: child.stdout });
    child.prints = (pattern) =>
      new Promise((resolve) => lines.on('line', (line) => pattern.test(line) && resolve(line)));
    started.push(child);
    return child;
  };
}

module.exports = { children };
