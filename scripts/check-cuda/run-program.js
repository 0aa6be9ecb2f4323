// Runs the programs of one step, which share its log and its time limit.
const { spawn } = require('node:child_process');
const { appendFileSync } = require('node:fs');
const { basename } = require('node:path');

/** A process that is stuck in the GPU's driver does not end even when it is killed. */
const GRACE_MS = 3000;

/** A program did not end well. */
class ProgramFailure extends Error {
  /** @param {string} message @param {Printed} printed */
  constructor(message, printed) {
    super(message);
    this.printed = printed;
  }
}

/** @typedef {{ stdout: string, stderr: string, all: string }} Printed `all` has both streams, in order. */
/** @typedef {(command: [string, ...string[]], options?: { cwd?: string, env?: NodeJS.ProcessEnv }) => Promise<Printed>} Run */

/** @type {(group: number | undefined) => void} */
function killGroup(group) {
  try {
    if (group) process.kill(-group, 'SIGKILL');
  } catch {
    // All of it has ended already.
  }
}

/** `stop` has the reason to give, in words. @type {(log: string, stop: AbortSignal) => Run} */
const runnerFor =
  (log, stop) =>
  ([program, ...args], options) =>
    new Promise((resolve, reject) => {
      const printed = { stdout: '', stderr: '', all: '' };
      const fail = (/** @type {string} */ how) =>
        reject(new ProgramFailure(`${basename(program)} ${how}.`, printed));
      if (stop.aborted) return fail(stop.reason);
      appendFileSync(log, `$ ${[program, ...args].join(' ')}\n`);
      // In a group of its own, so that nothing that it started stays on the GPU.
      const child = spawn(program, args, {
        ...options,
        detached: true,
        stdio: ['ignore', 'pipe', 'pipe'],
      });
      for (const stream of [child.stdout, child.stderr]) {
        stream.setEncoding('utf8').on('data', (text) => {
          appendFileSync(log, text);
          printed.all += text;
          printed[stream === child.stdout ? 'stdout' : 'stderr'] += text;
        });
      }
      /** @type {NodeJS.Timeout | undefined} */
      let grace;
      const settle = () => {
        clearTimeout(grace);
        stop.removeEventListener('abort', kill);
        for (const stream of [child.stdout, child.stderr]) stream.destroy();
        child.unref();
        if (child.exitCode === 0) resolve(printed);
        else if (stop.aborted) fail(stop.reason);
        else
          fail(
            child.signalCode
              ? `was killed by ${child.signalCode}`
              : `ended with status ${child.exitCode}`,
          );
      };
      const kill = () => {
        killGroup(child.pid);
        grace ??= setTimeout(settle, GRACE_MS);
      };
      stop.addEventListener('abort', kill);
      child.on('exit', kill).on('close', settle);
      child.on('error', ({ message }) => fail(`cannot be started (${message})`));
    });

module.exports = { ProgramFailure, runnerFor };
